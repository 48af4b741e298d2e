"""Reads a sheet by its layout. Nothing here guesses: what does not fit the layout is refused."""
