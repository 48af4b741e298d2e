"""Property-test an engine: are its moves legal, and repeatable?"""

from argparse import ArgumentParser, Namespace

from harness.cli import arguments
from harness.cli.drawing import numbered
from harness.model.limits import EXAMPLES


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("engine", metavar="SPEC", help=arguments.SPEC_HELP)
    parser.add_argument(
        "--examples",
        type=arguments.whole(1),
        default=EXAMPLES,
        metavar="N",
        help="boards to try for each property (default: %(default)s)",
    )
    arguments.add_one_engine(parser)


def main(args: Namespace) -> int:
    from hypothesis.configuration import set_hypothesis_home_dir
    from platformdirs import user_cache_path

    from harness.checks import properties

    set_hypothesis_home_dir(user_cache_path("noughts") / "hypothesis")  # not the user's folder
    searches = {"legal": properties.find_illegal, "repeatable": properties.find_unrepeatable}
    for name, search in searches.items():
        finding = search(arguments.launch(args), args.examples)
        if board := finding.board:
            print(f"{name}: FAILED. The smallest failing board found is {board}:\n")
            print(*numbered(board), sep="\n")
            print(f"\n{finding.flaw}")
            return 1
        print(f"{name}: passed on {finding.tried:,} boards", flush=True)
    return 0
