"""Reads boards and recorded moves from files as people save them. See docs/files.md.

text     bytes to text
tables   text to rows of fields, from JSON (`json_rows`) or separated values
cells    a field to the signs of a board's cells
columns  which columns hold the board, the side to move and the move
boards   signs to boards, with x as the side that started
moves    fields to cells, counted from 0
"""

from scenarios.files.reading import Reading, Record, read_moves, read_positions

__all__ = ["Reading", "Record", "read_moves", "read_positions"]
