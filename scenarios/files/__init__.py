"""Reads boards and recorded moves from files as people save them. See docs/files.md.

`reader` takes a file through three steps:

1. `sheets` makes it a header and rows of text fields, whatever its format.
2. `board_columns`, `move_columns` and `games` settle what each column holds, by flags, names and
   contents, and never by how well its moves score. `boards` and `moves` parse the fields.
3. `readings` lists what the boards and moves could still mean, and takes one reading or refuses.

sign         a cell's text in a standard spelling: `x`, `o`, `-1`, `b`, or the empty string
marks        the signs that stand for x, o and an empty cell
level board  one with as many x as o, which does not show whose turn it is
base         the number of the first cell or column, 0 or 1
"""
