"""A table of the author's own, from columns of other tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from harness.reporting.tables.table import Column, Table
from scenarios.errors import InputError, suggestion


def with_columns(tables: Sequence[Table], keys: Sequence[str]) -> Table:
    """These columns in this order, each from the first table that has it."""
    row_keys = list(tables[0].keys)
    if any(list(table.keys) != row_keys for table in tables):
        raise InputError("Columns can be joined only from tables that have the same kind of row.")
    wanted = [key for key in dict.fromkeys(keys) if key not in [c.key for c in row_keys]]
    if not wanted:
        raise InputError("Name at least one column of figures, such as accuracy.")
    sources = [_source(tables, key) for key in wanted]
    rows: dict[tuple[str, ...], dict[str, Any]] = {}
    for table, column in sources:
        for row in table.rows:
            identity = {key.key: row[key.key] for key in row_keys}
            rows.setdefault(tuple(identity.values()), identity)[column.key] = row.get(column.key)
    used = list({table.name: table for table, _ in sources}.values())
    return Table(
        name="-".join(["columns", *wanted]),
        title=used[0].title if len(used) == 1 else "Chosen figures",
        description=" ".join(table.description for table in used),
        columns=[*row_keys, *_distinctly_titled(sources)],
        rows=list(rows.values()),
        incomplete=frozenset().union(*(table.incomplete for table in used)),
        footnotes=tables[0].footnotes,
        footer=[row for table in used for row in table.footer],
    )


def _source(tables: Sequence[Table], key: str) -> tuple[Table, Column]:
    offered = [(table, column) for table in tables for column in table.columns[len(table.keys) :]]
    for table, column in offered:
        if column.key == key:
            return table, column
    known = list(dict.fromkeys(column.key for _, column in offered))
    raise InputError(
        f'There is no column "{key}".{suggestion(key, known)} The columns are {", ".join(known)}.'
    )


def _distinctly_titled(sources: Sequence[tuple[Table, Column]]) -> list[Column]:
    """Two tables may each have a "Win as x"."""
    uses = Counter(column.title for _, column in sources)
    return [
        replace(column, title=f"{column.title} {table.title.lower()}")
        if uses[column.title] > 1
        else column
        for table, column in sources
    ]
