"""The game and its truth: boards, the oracle, suites and position files."""
