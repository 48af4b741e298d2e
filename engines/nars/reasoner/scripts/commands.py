"""What one line of a script asks for, in the formats of OpenNARS and ONA or of their output."""

import re
from difflib import get_close_matches
from enum import Enum, auto

from engines.nars.reasoner.language.narsese import Sentence, parse_sentence
from engines.nars.reasoner.language.tokens import NarseseError


class Control(Enum):
    """A line that is neither a sentence nor a number of steps."""

    RESET = auto()  # empty the memory
    QUIT = auto()  # the script ends here
    IDLE = auto()  # a comment, or a setting or message that has no bearing on NAL 1 to 6
    OUTPUT = auto()  # a pasted conclusion, which as input would count its evidence twice
    UNSUPPORTED_SETTING = auto()  # one that would change what ONA concludes


ScriptCommand = Sentence | int | Control

# These concern printing, time, goals, operations, or the other reasoner's attention.
_IDLE_SETTINGS = """
    anticipationconfidence babblingops concepts concurrent currenttime cycling_belief_events
    cycling_goal_events decisionthreshold inverted_atom_index motorbabbling occurrence_time_index
    opconfig questionpriming restrictedconceptcreation setoparg setopname setopstdin speed stats
    threads volume
"""
_UNSUPPORTED_SETTINGS = "setvalue similaritydistance space stampid stampimport"
_SETTINGS = {
    "reset": Control.RESET,
    **dict.fromkeys(_IDLE_SETTINGS.split(), Control.IDLE),
    **dict.fromkeys(_UNSUPPORTED_SETTINGS.split(), Control.UNSUPPORTED_SETTING),
}

# The byte order marks of concatenated files, a terminal's colours, and the Ctrl-Z of a DOS file.
_INVISIBLE = re.compile(r"\ufeff|\x1b\[[\d;]*m|\x1a\Z")
_COMMENT = re.compile(r"$|'|//|\*\*\*")
_SETTING = re.compile(r"\*(\w+)")
_STEPS = re.compile(r"(?:performing )?([0-9]{1,12})(?: inference steps:)?\s*(?:$|'|//)")
_BEFORE_SENTENCE = re.compile(r"\s*(?:IN:|Input:|\*query\s+[\d.]+)")
_OUTPUT = re.compile(r"(?:OUT|Answer|Derived|Revised|Selected):")
# ONA's remarks, the rows of its statistics, and OpenNARS's greeting.
_SHELL_MESSAGE = re.compile(
    r"""Comment: | done\ with\ \d+\ additional | Statistics$ | -{3,}$
      | (?:count|current|total|Maximum|Count|Declarative|Temporal)[\w ]*:\s+[\d.]+$
      | \[l\]: | Got\ relative\ path | Loading\ config""",
    re.VERBOSE,
)


def split_lines(text: str) -> list[str]:
    """The lines as a reader sees them."""
    return _INVISIBLE.sub("", text).split("\n")


def is_comment(line: str) -> bool:
    """Whether the line is blank, a comment or a heading."""
    return bool(_COMMENT.match(line.strip()))


def parse_command(line: str) -> ScriptCommand:
    text = line.strip()
    if is_comment(text) or _SHELL_MESSAGE.match(text):
        return Control.IDLE
    if _OUTPUT.match(text):
        return Control.OUTPUT
    if text == "**":
        return Control.RESET
    if text == "quit":
        return Control.QUIT
    if steps := _STEPS.match(text):
        return int(steps[1])
    if prefix := _BEFORE_SENTENCE.match(line):
        return parse_sentence(" " * prefix.end() + line[prefix.end() :])  # columns stay true
    if setting := _SETTING.match(text):
        return _setting(setting[1], column=line.index("*") + 1)
    return parse_sentence(line)


def _setting(name: str, column: int) -> Control:
    if name in _SETTINGS:
        return _SETTINGS[name]
    if name == "query":
        raise NarseseError("expected *query, a threshold such as 0.5, and a question.", column)
    cause = f'"*{name[:40]}" is not a setting that this reasoner knows.'
    for nearest in get_close_matches(name[:40].lower(), _SETTINGS, n=1, cutoff=0.7):
        cause += f' Did you mean "*{nearest}"?'
    raise NarseseError(cause, column)
