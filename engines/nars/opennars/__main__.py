"""`python -m engines.nars.opennars` checks the set-up, and says what is missing."""

import sys
from argparse import ArgumentParser

from engines.base import Unavailable
from engines.nars.opennars import installation
from engines.nars.opennars.engine import OpenNarsV2
from scenarios.board import Board

if __name__ == "__main__":
    parser = ArgumentParser("python -m engines.nars.opennars", description=__doc__)
    parser.add_argument("classpath", nargs="?", help=f"(default: {installation.SETTING})")
    engine, board = OpenNarsV2(classpath=parser.parse_args().classpath), Board("xx.oo....")
    try:
        engine.setup(board.game, seed=0)
    except Unavailable as error:
        sys.exit(str(error))
    if engine.decide(board).costs["no_answer"]:
        sys.exit(f"OpenNARS runs, but answers no question. {installation.HOW_TO_BUILD}")
    print(", ".join(f"{name}: {version}" for name, version in engine.versions().items()))
