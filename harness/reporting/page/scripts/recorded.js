// The list of the boards that the chosen engine answered, by depth and verdict.

import { boardCard } from "./boards.js";
import { answerOf, data, nameOf, truthOf } from "./game.js";
import { byId, element } from "./dom.js";
import { KINDS, kindsOf } from "./verdicts.js";

const BOARDS_AT_ONCE = 24;

const boardsText = (count) => `${count.toLocaleString("en-GB")} board${count === 1 ? "" : "s"}`;

let listedEngine = null;
let entries = []; // of that engine, deepest first
let shownCount = BOARDS_AT_ONCE;

export function setUpRecorded() {
  for (const id of ["depth", "verdict"]) byId(id).addEventListener("change", drawFromStart);
  byId("more").addEventListener("click", () => {
    const firstNew = shownCount;
    shownCount += 4 * BOARDS_AT_ONCE;
    drawList();
    byId("list").children[firstNew].focus();
  });
}

export function listRecorded(engine) {
  if (engine === listedEngine) return;
  listedEngine = engine;
  entries = data.boards.filter((board) => answerOf(engine, board)).map(entryOf);
  entries.sort((first, second) => second.depth - first.depth);
  drawFromStart();
}

export function filterRecorded(kind) {
  byId("depth").value = "";
  byId("verdict").value = kind;
  drawFromStart();
}

function entryOf(board) {
  const truth = truthOf(board);
  return { board, depth: truth.depth, kinds: kindsOf(answerOf(listedEngine, board), truth) };
}

function matching(depth, kind) {
  const hasDepth = (entry) => depth === "" || entry.depth === Number(depth);
  const hasKind = (entry) => kind === "" || entry.kinds.includes(kind);
  return entries.filter((entry) => hasDepth(entry) && hasKind(entry));
}

function drawFromStart() {
  shownCount = BOARDS_AT_ONCE;
  const depth = byId("depth").value;
  const kind = byId("verdict").value;
  const depths = [...new Set(data.depths)]
    .sort((a, b) => a - b)
    .map((depth) => [depth, `depth ${depth}`]);
  fillMenu(byId("depth"), depths, (choice) => matching(choice, kind).length);
  fillMenu(byId("verdict"), Object.entries(KINDS), (choice) => matching(depth, choice).length);
  drawList();
}

// Each choice says how many boards it would list.
function fillMenu(menu, choices, countFor) {
  const chosen = menu.value;
  const options = [["", "any"], ...choices].map(([value, text]) =>
    element("option", { value }, `${text} (${boardsText(countFor(value))})`),
  );
  menu.replaceChildren(...options);
  menu.value = chosen;
}

function drawList() {
  const kind = byId("verdict").value;
  const found = matching(byId("depth").value, kind);
  const shown = found.slice(0, shownCount);
  byId("listed").textContent =
    `${nameOf(listedEngine)}: showing ${shown.length} of ${boardsText(found.length)}.`;
  byId("list").replaceChildren(...shown.map((entry) => boardCard(listedEngine, entry.board, kind)));
  byId("more").hidden = shown.length === found.length;
}
