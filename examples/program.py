"""An engine as a program, in any language: noughts run -e "cmd:python examples/program.py" """

import sys

CENTRE_CORNERS_SIDES = (4, 0, 2, 6, 8, 1, 3, 5, 7)

for board in sys.stdin:
    print(next(cell for cell in CENTRE_CORNERS_SIDES if board[cell] == "."), flush=True)
