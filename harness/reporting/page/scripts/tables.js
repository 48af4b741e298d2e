// Tables and plots: sorting by a column, and scrolling sideways.

import { element } from "./dom.js";

const alphabet = new Intl.Collator("en", { numeric: true });

// A cell's data-sort holds its figure, and is empty if it has none.
function makeSortable(table) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = element("button", { type: "button" }, ...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
}

// The greatest figure comes first, and then the least. Text starts from A. Figures in unlike
// units have no order, so those of each unit stay together.
function sortBy(table, heading) {
  const isFigure = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const isDescending = before ? before === "ascending" : isFigure;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");

  const dataOf = (row) => row.cells[heading.cellIndex].dataset;
  const keyOf = (row) => dataOf(row).sort;
  const ascending = isFigure ? (a, b) => Number(a) - Number(b) : alphabet.compare;
  const byKey = (a, b) => (isDescending ? -1 : 1) * ascending(keyOf(a), keyOf(b));
  const byUnit = (a, b) => alphabet.compare(dataOf(a).unit, dataOf(b).unit);
  const rows = [...table.tBodies[0].rows];
  const filled = rows.filter(keyOf).sort((a, b) => byUnit(a, b) || byKey(a, b));
  table.tBodies[0].append(...filled, ...rows.filter((row) => !keyOf(row)));
}

// A phone shows no scroll bar, so a frame that hides something says so.
function signScrolling(frame) {
  const sign = element("p", { className: "caption scroll-sign" }, "Scroll sideways for more →");
  sign.hidden = true;
  frame.before(sign);
  const observer = new ResizeObserver(() =>
    requestAnimationFrame(() => (sign.hidden = frame.scrollWidth <= frame.clientWidth + 1)),
  );
  observer.observe(frame);
  observer.observe(frame.firstElementChild);
}

document.querySelectorAll("table.sortable").forEach(makeSortable);
document.querySelectorAll(".scroll, .pan").forEach(signScrolling);
