"""From a file to a sheet, whatever its format."""

import re
from dataclasses import replace
from pathlib import Path

from scenarios.files.notation import Notation
from scenarios.files.rows import FileError, Sheet
from scenarios.files.sheets.headings import headed
from scenarios.files.sheets.json_rows import NotJsonError, json_sheet
from scenarios.files.sheets.keys import with_keys_split
from scenarios.files.sheets.parquet import parquet_sheet
from scenarios.files.sheets.separated import separated_sheet
from scenarios.files.text import plain_text, read_bytes


def read_sheet(path: Path, notation: Notation) -> Sheet:
    data = read_bytes(path)
    if data.startswith(b"PAR1"):
        return parquet_sheet(data)
    text, encoding = plain_text(data)
    is_named_json = path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson"))
    sheet = _parse(_without_remarks(text), is_named_json, notation)
    if not sheet.header:
        sheet = with_keys_split(sheet, notation) or headed(sheet, notation)
    return replace(sheet, form=f"{sheet.form}, in {encoding}")


def _without_remarks(text: str) -> str:
    """Blank a Markdown fence, and remarks above JSON, so that line numbers hold."""
    text = re.sub(r"(?m)^```\w*$", "", text)
    if remarks := re.match(r"(?:[ \t]*(?:(?:#|//).*)?\n){1,100}(?=[ \t]*(?:\{|\[\s*\{))", text):
        return "\n" * remarks[0].count("\n") + text[remarks.end() :]
    return text


def _parse(text: str, is_named_json: bool, notation: Notation) -> Sheet:
    start = text.lstrip()[:1]
    if not start:
        raise FileError("the file is empty.")
    is_json = start == "{" or (start in '["' and is_named_json)
    # A line such as `[1, 0, ...], 4` is separated values, and only parses as JSON by accident.
    if is_json or (start == "[" and not re.search(r"\]\s*,\s*[^\s\[]", text.split("\n", 1)[0])):
        try:
            return json_sheet(text, notation)
        except NotJsonError:
            if is_json:
                raise
    return separated_sheet(text, notation)
