"""Property tests of an engine, and the Hypothesis strategies behind them."""
