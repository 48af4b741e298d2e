// The rules of the game.

import { CELLS, data } from "./data.js";

export const EMPTY = ".".repeat(data.size);

const cellsWith = (board, mark) => CELLS.filter((cell) => board[cell] === mark);

export const plyOf = (board) => data.size - cellsWith(board, ".").length;
export const moverAt = (ply) => (ply % 2 === 0 ? "x" : "o");

export function winner(board) {
  const hasLine = (mark) => data.lines.some((line) => line.every((cell) => board[cell] === mark));
  return ["x", "o"].find(hasLine) ?? null;
}

export const isFinished = (board) => winner(board) !== null || !board.includes(".");
export const isLegal = (board, cell) => board[cell] === "." && !isFinished(board);

// The board after these moves from the empty one, or null if one of them is illegal.
export function replay(moves) {
  let board = EMPTY;
  for (const [ply, cell] of moves.entries()) {
    if (!isLegal(board, cell)) return null;
    board = board.slice(0, cell) + moverAt(ply) + board.slice(cell + 1);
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
