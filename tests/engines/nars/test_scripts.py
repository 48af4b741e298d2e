"""`noughts nal`."""

import pytest

from engines.nars.reasoner.script import MAX_FILE_BYTES
from harness.cli import main

SYLLOGISM = "' birds\n<bird --> animal>.\n// robins\n<robin --> bird>.\n<robin --> animal>?\n100\n"
RULES = "<<$x --> a> ==> (&&,<$x --> b>,<$x --> c>)>.\n"


@pytest.fixture
def nal(tmp_path, capsys):
    def run(content, *flags):
        path = tmp_path / "it's a script.nal"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return main(["nal", *flags, str(path)]), *capsys.readouterr()

    return run


def test_the_scripts_of_opennars_pass(shared, capsys):
    assert main(["nal", "--check", *map(str, sorted(shared.glob("nal/*.nal")))]) == 0
    assert capsys.readouterr().out.endswith("104 of 104 passed\n")


def test_derivations_and_answers_are_printed(nal):
    status, out, _ = nal(SYLLOGISM)
    assert status == 0
    assert "<animal --> robin>. %1.00;0.45%" in out.splitlines()
    assert "Answer: <robin --> animal>. %1.00;0.81%" in out.splitlines()


def test_answers_alone(nal):
    lines = nal(SYLLOGISM, "--answers")[1].splitlines()
    assert [line.partition(":")[0] for line in lines] == ["Input"] * 3 + ["Answer"]


def test_a_number_runs_that_many_steps(nal):
    assert "Answer" in nal(SYLLOGISM, "--extra-steps", "0")[1]
    assert "Answer" not in nal(SYLLOGISM.replace("100", "0"), "--extra-steps", "0")[1]


def test_reset_empties_the_memory(nal):
    assert "Answer" not in nal("<a --> b>.\n*reset\n<a --> b>?\n")[1]


@pytest.mark.parametrize(
    ("script", "expected", "is_there"),
    [
        (SYLLOGISM, "<robin --> animal>. %1.00;0.81%", True),
        (SYLLOGISM, "<robin --> animal>. %1.00", True),
        (SYLLOGISM, "<robin --> animal>.", True),
        (SYLLOGISM, "<robin --> animal>. %1.00;0.82%", False),
        (SYLLOGISM, "<robin --> animal>. %0.50", False),
        (SYLLOGISM, "<robin --> fish>.", False),
        ("<a --> b>.\n", "<a --> b>?", False),
        (RULES, "<<$y --> a> ==> (&&,<$y --> c>,<$y --> b>)>. %1.00;0.90%", True),
        (RULES, "<<$y --> a> ==> (&&,<$z --> c>,<$y --> b>)>. %1.00;0.90%", False),
    ],
)
def test_check(nal, script, expected, is_there):
    for word, passes in (("Contain", is_there), ("NotContain", not is_there)):
        status, out, _ = nal(f"{script}''outputMust{word}('{expected}')\n", "--check")
        assert status == (0 if passes else 1)
        assert (expected in out) != passes


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_reads_alike_however_it_was_saved(nal, encoding, line_end):
    text = SYLLOGISM.replace("robin", "mésange")
    saved = text.replace("\n", line_end).encode(encoding)
    assert nal(saved, "--extra-steps", "0") == nal(text, "--extra-steps", "0")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "<a --> b>.\n\n<a --> >.\n",
            'script.nal, line 3, column 8: expected a term, but found ">"',
        ),
        ("<a --> b>. :|:\n", 'line 1, column 12: ":|:" marks time'),
        ("''outputMustContain('<a --> >.')", "line 1, column 29: expected a term"),
        ("''outputMustContain(<a --> b>.)", "line 1, column 1: expected ''outputMustContain"),
        ("a.\n" * 10_001, "line 10001, column 1: the limit is 10,000 sentences"),
        (" " * (MAX_FILE_BYTES + 1), "larger than the limit"),
        (b"\x81\x8d\xff", "not a text file"),
    ],
    ids=lambda value: repr(value[:25]),
)
def test_bad_input_is_refused_before_anything_runs(nal, content, message):
    status, out, err = nal(content)
    assert (status, out) == (2, "")
    assert message in err


def test_a_missing_file_is_named(capsys):
    assert main(["nal", "absent.nal"]) == 2
    assert "absent.nal: No such file" in capsys.readouterr().err
