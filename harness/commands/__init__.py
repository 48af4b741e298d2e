"""One module for each command. Heavy imports wait inside `main`, so that `--help` is instant."""
