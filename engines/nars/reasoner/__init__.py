"""A general reasoner for Non-Axiomatic Logic, levels 1 to 6."""
