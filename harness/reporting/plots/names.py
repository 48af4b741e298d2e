"""What stands for an engine in a plot, in letters that the font has."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

from harness.reporting.formats.labels import ShortLabels, key_lines
from harness.reporting.tables.table import Table, footnote_lines

LONGEST_NAME = 40  # characters


class Names:
    """Some of a table's engines, with their marks, and the small print that explains them."""

    def __init__(self, table: Table, labels: Iterable[str], longest: int = LONGEST_NAME) -> None:
        labels, numbered = list(labels), stand_ins(table.labels)
        short = ShortLabels(table.labels, longest)
        bare = {label: numbered.get(label) or short(label) for label in labels}
        footnotes = {bare[label]: note for label, note in table.footnotes.items() if label in bare}
        self.shown = [name + table.mark(label) for label, name in bare.items()]
        self.key = footnote_lines(footnotes, bare.values())
        self.key += key_lines(short.key(label for label in labels if label not in numbered))
        if numbered.keys() & bare.keys():
            self.key.append("An engine whose label this font cannot draw goes by its number.")


def stand_ins(labels: Sequence[str]) -> dict[str, str]:
    """For each of a report's labels that the font cannot draw."""
    return {
        label: f"engine {place}"
        for place, label in enumerate(labels, start=1)
        if lettered(label) != label
    }


def lettered(text: str) -> str:
    """A character that the font lacks is given by its code point, and not by an empty box."""
    if text.isascii():
        return text
    font = get_font(findfont(FontProperties()))
    return "".join(c if font.get_char_index(ord(c)) else f"<U+{ord(c):04X}>" for c in text)


def inches(texts: Iterable[str], points: float = 9) -> float:
    """The width of the widest."""
    font, measure = FontProperties(size=points), text_to_path.get_text_width_height_descent
    return float(max(measure(text, font, ismath=False)[0] for text in set(texts)) / 72)
