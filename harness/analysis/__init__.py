"""What follows from a run's decisions, with no further call to any engine."""
