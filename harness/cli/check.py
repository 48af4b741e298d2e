"""Property-test an engine: are its moves legal, repeatable, and the same in a batch?"""

from argparse import ArgumentParser, Namespace

from engines.base import Traits
from harness.cli import arguments
from harness.cli.drawing import numbered
from harness.model.limits import COSTLY_EXAMPLES, EXAMPLES


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("engine", metavar="SPEC", help=arguments.SPEC_HELP)
    parser.add_argument(
        "--examples",
        type=arguments.whole(1),
        metavar="N",
        help=f"boards to try for each property (default: {EXAMPLES}, or {COSTLY_EXAMPLES} for an "
        "engine that is costly to ask)",
    )
    arguments.add_one_engine(parser)


def main(args: Namespace) -> int:
    from hypothesis.configuration import set_hypothesis_home_dir
    from platformdirs import user_cache_path

    from harness.checks import properties
    from harness.execution.session import started

    set_hypothesis_home_dir(user_cache_path("noughts") / "hypothesis")  # not the user's folder
    launch = arguments.launch(args)
    with started(launch) as engine:
        if engine.traits.costly:
            most = (args.examples or COSTLY_EXAMPLES) * engine.traits.requests
            print(f"This will make up to {most:,} requests.", flush=True)
        searches = {"legal": properties.find_illegal, "repeatable": properties.find_unrepeatable}
        if engine.batch_size > 1:
            searches["batches"] = properties.find_bad_batch
        for name, search in searches.items():
            if name != "legal" and (reason := _reason_not_to_repeat(engine.traits)):
                print(f"{name}: not tested, since the engine declares that it is {reason}")
                continue
            finding = search(engine, launch, args.examples)
            if board := finding.board:
                print(f"{name}: FAILED. The smallest failing board found is {board}:\n")
                print(*numbered(board), sep="\n")
                print(f"\n{finding.flaw}")
                return 1
            print(f"{name}: passed on {finding.tried:,} boards", flush=True)
    return 0


def _reason_not_to_repeat(traits: Traits) -> str | None:
    if not traits.deterministic:
        return "not deterministic"
    return "costly to ask" if traits.costly else None
