"""Running the examples on a page of the manual."""

import re
import shlex
import subprocess
import sys

BLOCK = re.compile(r"^(?<!-->\n)```(python|sh)(?: file=(\S+))?\n(.*?)^```$", re.M | re.S)


def run_examples(text, cli, write):
    """In order, in one folder. A block that names a file is saved, and run if it is a test."""
    for language, file, code in BLOCK.findall(text):
        if language == "sh":
            for program, *words in (shlex.split(line, comments=True) for line in code.splitlines()):
                ran = cli(*words)
                assert (program, ran.status) == ("noughts", 0), (words, ran.err)
        elif not file:
            subprocess.run([sys.executable, write("example.py", code)], check=True)
        elif write(file, code).name.startswith("test_"):
            subprocess.run([sys.executable, "-m", "pytest", file], check=True)
