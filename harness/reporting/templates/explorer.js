"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const indexOf = new Map(data.boards.map((board, index) => [board, index]));
const cells = [...Array(data.size).keys()];
const EMPTY = ".".repeat(data.size);
const VALUES = ["loss", "draw", "win"];

let boards = [EMPTY]; // the game so far
let remark = ""; // what the engine last did

const current = () => boards.at(-1);
const engine = () => data.engines[byId("engine").value];
const human = () => byId("mode").value; // "" while exploring
const cellsOf = (mask) => cells.filter((cell) => (mask >> cell) & 1);
const freeCells = (board) => cells.filter((cell) => board[cell] === ".");
const toMove = (board) => "xo"[(data.size - freeCells(board).length) % 2];
const winner = (board) =>
  [..."xo"].find((mark) => data.lines.some((line) => line.every((cell) => board[cell] === mark)));
const isFinished = (board) => Boolean(winner(board)) || !board.includes(".");

// Each free cell's place in VALUES, and the best of them; null for a board that is not in the page.
function truth(board) {
  const index = indexOf.get(board);
  if (index === undefined) return null;
  const worth = (cell) => ((data.winning[index] >> cell) & 1) * 2 + ((data.drawing[index] >> cell) & 1);
  const best = Math.max(...freeCells(board).map(worth));
  return { worth, best, optimal: freeCells(board).filter((cell) => worth(cell) === best) };
}

function answer(player, board) {
  const index = indexOf.get(board);
  const candidates = cellsOf(player.masks[index] ?? 0);
  const failure = player.failures[index]?.replace("_", " ");
  return { candidates, failure, move: candidates.length ? player.moves[index] : undefined };
}

function push(cell) {
  const board = current();
  boards.push(board.slice(0, cell) + toMove(board) + board.slice(cell + 1));
}

const isEnginesTurn = () => human() && toMove(current()) !== human() && !isFinished(current());

function letEngineMove() {
  remark = "";
  if (!isEnginesTurn()) return;
  const { candidates, failure } = answer(engine(), current());
  if (candidates.length) {
    const cell = candidates[Math.floor(Math.random() * candidates.length)];
    push(cell);
    remark = `${engine().label} plays ${cell}. `;
  } else if (failure) {
    remark = `${engine().label} forfeits (${failure}). You win.`;
  } else {
    remark = `This page has no answer from ${engine().label} to this board.`;
  }
}

function statusLine(board, known) {
  if (isEnginesTurn()) return remark;
  if (winner(board)) return `${remark}${winner(board).toUpperCase()} wins.`;
  if (isFinished(board)) return `${remark}A draw.`;
  if (human()) return `${remark}Your move.`;
  const turn = `${toMove(board).toUpperCase()} to move.`;
  if (!known) return `${turn} This board is not in the page; the worst mistakes below are.`;
  return `${turn} Perfect play gives a ${VALUES[known.best]}. Optimal: ${known.optimal.join(", ")}.`;
}

function verdict({ candidates, failure }, known) {
  if (failure) return `✗ ${failure}`;
  if (!candidates.length) return "not recorded";
  const right = candidates.filter((cell) => known.optimal.includes(cell)).length;
  if (right === candidates.length) return "✓ optimal";
  if (right) return `${right} of ${candidates.length} optimal`;
  return `✗ ${VALUES[known.best]} to ${VALUES[Math.min(...candidates.map(known.worth))]}`;
}

function drawCell(button, cell, board, known) {
  const mark = board[cell] === "." ? "" : board[cell].toUpperCase();
  const hasHint = !mark && Boolean(known);
  const isOptimal = hasHint && known.optimal.includes(cell);
  const isChosen = hasHint && answer(engine(), board).candidates.includes(cell);
  const value = hasHint ? VALUES[known.worth(cell)] : "";
  const signs = [isOptimal && "✓", isChosen && "◆"].filter(Boolean).join(" ");
  const words = [mark || "empty", value, isOptimal && "optimal", isChosen && "engine's candidate"];
  button.textContent = mark || [value, signs].filter(Boolean).join("\n");
  button.className = [mark && "mark", isOptimal && "optimal", isChosen && "chosen"].filter(Boolean).join(" ");
  button.setAttribute("aria-label", `Cell ${cell}: ${words.filter(Boolean).join(", ")}`);
  button.setAttribute("aria-disabled", Boolean(mark) || isFinished(board));
}

function answerRow(player, board, known) {
  const said = answer(player, board);
  const row = document.createElement("tr");
  row.classList.toggle("current", player === engine());
  const name = Object.assign(document.createElement("th"), { scope: "row", textContent: player.label });
  row.append(name);
  for (const text of [said.move ?? "–", said.candidates.join(" ") || "–", verdict(said, known)]) {
    row.insertCell().textContent = text;
  }
  return row;
}

function draw() {
  const board = current();
  const known = human() ? null : truth(board); // no hints during a game
  buttons.forEach((button, cell) => drawCell(button, cell, board, known));
  byId("status").textContent = statusLine(board, known);
  byId("answers").hidden = byId("key").hidden = !known;
  const rows = known ? data.engines.map((player) => answerRow(player, board, known)) : [];
  byId("answers").querySelector("tbody").replaceChildren(...rows);
}

function update(change) {
  change();
  letEngineMove();
  draw();
}

const buttons = cells.map((cell) => {
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.dataset.cell = cell;
  button.addEventListener("click", () => {
    if (current()[cell] === "." && !isFinished(current()) && !isEnginesTurn()) update(() => push(cell));
  });
  button.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -data.columns, ArrowDown: data.columns }[event.key];
    if (!step) return;
    event.preventDefault();
    buttons[cell + step]?.focus();
  });
  return button;
});

function undo() {
  do {
    if (boards.length > 1) boards.pop();
  } while (boards.length > 1 && isEnginesTurn());
}

// A link to #BOARD/ENGINE opens that position.
function openLink(hash) {
  const [board, player] = hash.slice(1).split("/");
  if (!indexOf.has(board) || !data.engines[player]) return;
  byId("engine").value = player;
  byId("mode").value = "";
  update(() => (boards = [board]));
  byId("explorer").scrollIntoView();
  buttons[0].focus({ preventScroll: true });
}

byId("board").append(...buttons);
byId("undo").addEventListener("click", () => update(undo));
byId("reset").addEventListener("click", () => update(() => (boards = [EMPTY])));
for (const id of ["engine", "mode"]) byId(id).addEventListener("change", () => update(() => {}));
for (const link of document.querySelectorAll(".mistakes a")) {
  link.addEventListener("click", () => setTimeout(openLink, 0, link.hash)); // even if it is the open one
}
window.addEventListener("hashchange", () => openLink(location.hash));
draw();
openLink(location.hash);
