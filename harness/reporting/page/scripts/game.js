// The game and the run, as explorer.py wrote them into the page.
//
// board   text such as "o...x.x..", with cell 0 first
// truth   what the oracle knows of a board, including which moves are legal
// answer  all that one engine said to one board, over every seed and repeat; see answers.py

import { byId } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);
export const CELLS = [...Array(data.size).keys()];
export const VALUES = ["loss", "draw", "win"];

const indexOfBoard = new Map(data.boards.map((board, index) => [board, index]));

export const nameOf = (engine) => engine.pieces.join("");

// Null if the board is not in the page. A value is an index into VALUES.
export function truthOf(board) {
  const index = indexOfBoard.get(board);
  if (index === undefined) return null;
  const valueAt = (cell) => Number(data.values[index][cell]);
  const legal = CELLS.filter((cell) => valueAt(cell) in VALUES);
  const best = Math.max(...legal.map(valueAt));
  const optimal = legal.filter((cell) => valueAt(cell) === best);
  return { depth: data.depths[index], legal, valueAt, best, optimal };
}

// Null if the engine was not asked, or the board is not in the page.
export const answerOf = (engine, board) =>
  engine.answers[engine.answer_indices[indexOfBoard.get(board)]] ?? null;

export const transcriptOf = (engine, board) => engine.transcripts[indexOfBoard.get(board)] ?? null;

// The moves that show why an answer is wrong, or null. A proof opens either with one of the
// answer's wrong moves, the likeliest of which is shown, or with the win that was missed.
export function proofOf(answer, board) {
  const isOptimal = (cell) => truthOf(board).optimal.includes(cell);
  if (!answer || (!answer.failures && answer.cells.every(isOptimal))) return null;
  const proofs = data.proofs[indexOfBoard.get(board)] ?? [];
  const losses = proofs.filter(([first]) => !isOptimal(first) && chanceOf(answer, first) > 0);
  losses.sort(([a], [b]) => chanceOf(answer, b) - chanceOf(answer, a));
  return losses[0] ?? proofs.find(([first]) => isOptimal(first)) ?? null;
}

// The chance that an answer plays a cell. Ties are written without their equal chances.
export function chanceOf(answer, cell) {
  const place = answer.cells.indexOf(cell);
  if (place < 0) return 0;
  return answer.chances?.[place] ?? 1 / answer.cells.length;
}

export const moverOf = (board) => "xo"[board.replaceAll(".", "").length % 2];

const withMark = (board, cell, mark) => board.slice(0, cell) + mark + board.slice(cell + 1);
export const afterMove = (board, cell) => withMark(board, cell, moverOf(board));
export const beforeMove = (board, cell) => withMark(board, cell, ".");

export function heldLines(board) {
  const isHeld = (line) => line.every((cell) => board[cell] === board[line[0]]);
  return data.lines.filter((line) => board[line[0]] !== "." && isHeld(line));
}

export const isFinished = (board) => heldLines(board).length > 0 || !board.includes(".");
export const isLegal = (board, cell) => truthOf(board)?.legal.includes(cell) ?? false;

// The moves of one game that reaches a board. There are none unless the page holds the whole game.
export function movesLeadingTo(board) {
  const isLast = (cell) =>
    isLegal(beforeMove(board, cell), cell) && afterMove(beforeMove(board, cell), cell) === board;
  const last = data.holds_game ? CELLS.findLast(isLast) : undefined;
  return last === undefined ? [] : [...movesLeadingTo(beforeMove(board, last)), last];
}
