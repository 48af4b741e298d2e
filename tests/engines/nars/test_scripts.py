"""`noughts nal`."""

import pytest

from harness.cli import main
from scenarios.text import MAX_BYTES

SYLLOGISM = "' birds\n<bird --> animal>.\n// robins\n<robin --> bird>.\n<robin --> animal>?\n100\n"
RULES = "<<$x --> a> ==> (&&,<$x --> b>,<$x --> c>)>.\n"


@pytest.fixture
def nal(tmp_path, capsys):
    def run(content, *flags):
        path = tmp_path / "it's a script.nal"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return main(["nal", "--extra-steps", "300", *flags, str(path)]), *capsys.readouterr()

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


REVISED = "<a --> b>. %1.0%\n<a --> b>?\n<a --> b>. %0.0%\n"


@pytest.mark.parametrize(
    ("script", "expected", "failure"),
    [
        (REVISED, "<a --> b>. %0.50;0.95%", None),
        (REVISED, "<a --> b>.", None),
        (REVISED, "<a --> b>. {0.5}", None),
        (REVISED, "<a --> b>. %1.00;0.90%", "the final answer is <a --> b>. %0.50;0.95%, but"),
        (REVISED, "none", "the final answer is <a --> b>."),
        ("<a --> b>?\n", "none", None),
        ("<a --> b>?\n", "<a --> b>.", "there is no answer"),
        ("<a --> b>.\n<c --> b>. %0.6%\n<?x --> b>?\n", "<a --> b>.", None),
        ("<a --> b>.\n<c --> b>. %0.6%\n<?x --> b>?\n", "<c --> b>.", "the final answer is <a"),
        (f"{SYLLOGISM}<x --> y>?\n", "<robin --> animal>. %1.00;0.81%", None),
    ],
)
def test_the_final_answer_is_checked(nal, script, expected, failure):
    status, out, _ = nal(f"{script}''answerMustBe('{expected}')\n", "--check")
    assert status == (1 if failure else 0)
    assert (failure or "1 of 1 passed") in out


def test_an_answer_is_final_only_when_its_memory_is_emptied(nal):
    first = "<a --> b>.\n<b --> c>.\n<a --> c>?\n''answerMustBe('<a --> c>. %1.00;0.81%')\n"
    second = "<a --> c>?\n''answerMustBe('<a --> c>. %0%')\n<a --> c>. %0%\n"
    seen_at_once = "''outputMustContain('<a --> b>.')\n"
    assert nal(f"{seen_at_once}{first}*reset\n{second}", "--check")[0] == 0


def test_a_script_for_ona_runs(nal):
    script = """\
*volume=0
*motorbabbling=false
*setopname 1 ^left
<(<($1 * #1) --> parent> && <#1 --> [tall]>) ==> (! <$1 --> [short]>)>. {1.0 0.9}
<{ann} --> (parent /1 {bob})>.
({bob} --> [tall]).
*stats
*query 0.5 (! <{ann} --> [short]>)?
//expected: Answer: (! <{ann} --> [short]>). Truth: frequency=1.000000, confidence=0.5
''answerMustBe('(! <{ann} --> [short]>). {1.0}')
quit
not Narsese
"""
    status, out, _ = nal(script, "--check", "--extra-steps", "5000")
    assert status == 0
    assert "//expected: comments hold ONA's own results, and are not checked" in out


PASTED = {
    "OpenNARS": """\
[l]: attaching Shell to Nar...
IN: <a --> b>. %0.80;0.70% {0 : (-92,0)}
OUT: <a --> b>. %0.80;0.70% {0 : (-92,0)}
  IN: <a --> ?1>? {0 : (-92,2)}
OUT: (^wonder,{SELF},<a --> ?1>). :|: %1.00;0.90% {0|0 : (-92,2)}
Answer: <a --> b>. %0.80;0.70% {0 : (-92,0)}
""",
    "ONA": """\
Comment: birds
Input: <a --> b>. Priority=1.000000 Stamp=[1] Truth: frequency=0.800000, confidence=0.700000
Selected: <a --> b>. Priority=1.000000 Stamp=[1] Truth: frequency=0.800000, confidence=0.700000
performing 2 inference steps:
Derived: <b --> a>. Priority=0.2 Stamp=[1] Truth: frequency=1.000000, confidence=0.3
done with 2 additional inference steps.
Input: <a --> ?1>?
Answer: <a --> b>. creationTime=1 Stamp=[1] Truth: frequency=0.800000, confidence=0.700000
Statistics
----------
total concepts:\t\t189
""",
}


@pytest.mark.parametrize("source", PASTED)
def test_of_pasted_output_only_the_input_is_evidence(nal, caplog, source):
    status, out, err = nal(PASTED[source], "--answers")
    assert "line 3 and 2 more: skipped pasted output" in err + caplog.text
    assert (status, out) == nal("<a --> b>. %0.8;0.7%\n<a --> ?1>?\n", "--answers")[:2]


def test_a_setting_that_would_change_conclusions_is_not_skipped_in_silence(nal, caplog):
    status, _, err = nal("*volume=0\n*space 10 left\n")
    assert status == 0
    assert "line 2: skipped a setting" in err + caplog.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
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
        ("a?\n''answerMustbe('a.')", "line 2, column 1: expected ''outputMustContain"),
        ("a?\n''answerMustBe('b.')", "line 2, column 1: no question above"),
        ("a?\n*reset\n''answerMustBe('a.')", "line 3, column 1: no question above"),
        ("a?\n''answerMustBe('a?')", "an answer is a judgment"),
        ("IN: <a --> >.", "line 1, column 12: expected a term"),
        ("*rest", 'Did you mean "*reset"?'),
        ("*save=memory", "not a setting that this reasoner knows"),
        (
            "<`a` --> b>.\n @ set a = 1",
            'line 2: a line that starts with "@" makes this a rule temp',
        ),
        ("a.\n" * 25_001, "line 25001, column 1: the limit is 25,000 sentences"),
        (" " * (MAX_BYTES + 1), "over the limit"),
        (b"\x89PNG\0\0", "is not text"),
        ("a.".encode("utf-16-le"), "Save it as UTF-8"),
    ],
    ids=lambda value: repr(value[:25]),
)
def test_bad_input_is_refused_before_anything_runs(nal, content, message):
    status, out, err = nal(content)
    assert (status, out) == (2, "")
    assert message in err


def test_joined_files_and_coloured_output_read_as_plain_text(nal):
    assert nal("\ufeffa.\r\n\ufeff\x1b[1;32mb\x1b[0m.\r\n\x1a", "--answers") == nal(
        "a.\nb.\n", "--answers"
    )


def test_a_missing_file_is_named(capsys):
    assert main(["nal", "absent.nal"]) == 2
    assert "absent.nal cannot be read: No such file" in capsys.readouterr().err
