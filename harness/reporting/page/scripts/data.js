// The run, as explorer.py wrote it into the page.
//
// board   text such as "o...x.x..", with cell 0 first
// answer  all that one engine said to one board, over every seed and repeat; see answers.py

import { byId } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);
export const CELLS = [...Array(data.size).keys()];
export const VALUES = ["loss", "draw", "win"];

const indexOfBoard = new Map(data.boards.map((board, index) => [board, index]));

export const nameOf = (engine) => engine.pieces.join("");

// What the oracle knows of a board, or null if it is not in the page. A value indexes VALUES.
export function truthOf(board) {
  const index = indexOfBoard.get(board);
  if (index === undefined) return null;
  const valueAt = (cell) => Number(data.values[index][cell]);
  const free = CELLS.filter((cell) => board[cell] === ".");
  const best = Math.max(...free.map(valueAt));
  const optimal = free.filter((cell) => valueAt(cell) === best);
  return { depth: data.depths[index], valueAt, best, optimal };
}

// Null if the engine was not asked, or the board is not in the page.
export function answerOf(engine, board) {
  return engine.answers[engine.answer_indices[indexOfBoard.get(board)]] ?? null;
}

// The chance that an answer plays a cell. Ties are written without their equal chances.
export function chanceOf(answer, cell) {
  const place = answer.cells.indexOf(cell);
  if (place < 0) return 0;
  return answer.chances?.[place] ?? 1 / answer.cells.length;
}

export function transcriptOf(engine, board) {
  return engine.transcripts[indexOfBoard.get(board)] ?? null;
}
