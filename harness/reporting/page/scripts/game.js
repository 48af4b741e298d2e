// The rules of the game.

import { CELLS, data } from "./data.js";

export const EMPTY = ".".repeat(data.size);

const cellsWith = (board, mark) => CELLS.filter((cell) => board[cell] === mark);

export const plyOf = (board) => data.size - cellsWith(board, ".").length;
export const moverAt = (ply) => (ply % 2 === 0 ? "x" : "o");

export const afterMark = (board, cell) =>
  board.slice(0, cell) + moverAt(plyOf(board)) + board.slice(cell + 1);

export function heldLines(board) {
  const isHeld = (line) => line.every((cell) => board[cell] === board[line[0]]);
  return data.lines.filter((line) => board[line[0]] !== "." && isHeld(line));
}

// Who holds a line and who has won, or null if nobody holds one.
export function ending(board) {
  const [line] = heldLines(board);
  if (!line) return null;
  const holder = board[line[0]];
  const other = holder === "x" ? "o" : "x";
  return { holder, winner: data.line_value > 0 ? holder : other };
}

export const isFinished = (board) => ending(board) !== null || !board.includes(".");
export const isLegal = (board, cell) => board[cell] === "." && !isFinished(board);

// The board after these moves from the empty one, or null if one of them is illegal.
export function replay(moves) {
  let board = EMPTY;
  for (const cell of moves) {
    if (!isLegal(board, cell)) return null;
    board = afterMark(board, cell);
  }
  return board;
}

// One game that reaches a board, or null if none does. Only the last move can matter: it must be
// the one that completes every line on the board.
export function movesLeadingTo(board) {
  const count = plyOf(board);
  if (count === 0) return [];
  for (const last of cellsWith(board, moverAt(count - 1))) {
    const earlier = (mark) => cellsWith(board, mark).filter((cell) => cell !== last);
    const waiting = { x: earlier("x"), o: earlier("o") };
    const moves = Array.from({ length: count - 1 }, (_, ply) => waiting[moverAt(ply)].shift());
    if (replay([...moves, last]) === board) return [...moves, last];
  }
  return null;
}
