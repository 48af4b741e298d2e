"""LaTeX, set by the real pdfLaTeX."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.options import ReportOptions
from harness.reporting.document import Document

pytestmark = pytest.mark.slow

LABEL = r"=[a]|<b>_&_%$#{}~^\input{x}--é中"
SPEC = "llm.py:choose,url=http://localhost:8080/v1/chat/completions,model=" + "W" * 60 + ",t={}"


def any_move(board, seed):
    return {"candidates": board.legal_moves, "cost_50% & <more>": 1.7e308 / (1 + board.ply)}


def first_move(board, seed):
    return board.legal_moves[:1]


@pytest.fixture(scope="module")
def awkward(made_up):
    players = {LABEL: any_move, "*" + "long " * 30: first_move}
    return made_up(players | {SPEC.format(n): any_move for n in range(7)}, "graded:9", seeds=2)


@pytest.fixture
def typeset(write):
    """The log and the text of a paper that inputs these files."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex with booktabs, and pdftotext")

    def call(options, *texts):
        inputs = [rf"\input{{{write(f'part{n}.tex', text).stem}}}" for n, text in enumerate(texts)]
        write(
            "paper.tex",
            rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}"
            rf"\begin{{document}}{''.join(inputs)}\end{{document}}",
        )
        command = ["pdflatex", "-halt-on-error", "paper"]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
        text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], text=True)
        return Path("paper.log").read_text(errors="replace"), text

    return call


@pytest.fixture(scope="module")
def floats(cli, awkward, whole_game):
    versus = ReportOptions([], format="latex", versus=(LABEL, "*" + "long " * 30))
    return [
        Document([awkward], ReportOptions([], format="latex")).text,
        Document([awkward], versus).text,
        cli("report", whole_game, "--format", "latex").out,
    ]


@pytest.mark.parametrize("options", ["twocolumn", "twocolumn,11pt", "onecolumn"])
def test_every_float_fits_its_page(typeset, floats, options):
    log, text = typeset(options, *floats)
    assert re.findall(r"Overfull.*|Float too large.*", log) == []
    assert r"\input{x}--" in text
    assert "95.27%" in text


def test_no_tabular_is_wider_than_two_columns(typeset, floats):
    """TeX does not complain of what a centred line holds, so the tabulars are measured."""
    tabulars = re.findall(r"(?s)\n(\\begin\{tabular\}.*?\n\\end\{tabular\})", "".join(floats))
    measure = [rf"\sbox0{{{tabular}}}\typeout{{WIDTH \the\wd0}}" for tabular in tabulars]
    log, _ = typeset("twocolumn", r"Text\footnotesize\tabcolsep=4pt" + "\n".join(measure))
    widths = [float(width) for width in re.findall(r"^WIDTH ([\d.]+)pt", log, re.M)]
    assert len(widths) == len(tabulars)
    assert 345 < max(widths) <= 450


def test_labels_and_captions_are_unique_across_reports(floats):
    text = "".join(floats)
    labels, captions = (re.findall(rf"\\{name}\{{(.*)\}}", text) for name in ("label", "caption"))
    assert len(set(labels)) == len(set(captions)) == len(re.findall(r"\\begin\{table\*?\}", text))
    assert {"tab:run-accuracy", "tab:run-provenance", "tab:noughts-pairs-2"} <= set(labels)


def test_long_labels_leave_a_table_in_one_float_with_a_key(awkward):
    text = Document([awkward], ReportOptions([], format="latex", table=["latency"])).text
    assert (text.count(r"\caption"), text.count(r"\toprule")) == (1, 1)
    assert "(9) " + SPEC.format(6) in text.replace(r"\allowbreak{}", "")


def test_a_bare_tabular_goes_into_a_float_of_the_authors(typeset, cli, whole_game):
    bare = cli("report", whole_game, "--format", "latex", "--bare", "--columns", "horizon").out
    assert r"\caption" not in bare
    _, text = typeset("twocolumn", rf"\begin{{table}}\caption{{Mine}}{bare}\end{{table}}")
    assert {"Mine", "Horizon", "rules"} <= set(text.split())
