// Sorting a table by a column. A cell's data-sort holds its figure, and is empty if it has none.

import { element } from "./dom.js";

const alphabet = new Intl.Collator("en", { numeric: true });

export function makeSortable(table) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = element("button", { type: "button" }, ...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
}

// The greatest figure comes first, and then the least. Text starts from A.
function sortBy(table, heading) {
  const isFigure = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const isDescending = before ? before === "ascending" : isFigure;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");

  const keyOf = (row) => row.cells[heading.cellIndex].dataset.sort;
  const ascending = isFigure ? (a, b) => Number(a) - Number(b) : alphabet.compare;
  const direction = isDescending ? -1 : 1;
  const rows = [...table.tBodies[0].rows];
  const filled = rows.filter(keyOf).sort((a, b) => direction * ascending(keyOf(a), keyOf(b)));
  table.tBodies[0].append(...filled, ...rows.filter((row) => !keyOf(row)));
}
