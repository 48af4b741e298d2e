// The explorer's state, and the steps that change it. Each step returns a new state.
//
// engine     one of data.engines
// side       "x" or "o", which the reader plays against the engine; "" while exploring
// start      the board from which the moves are made: the empty one, if the page has a way from it
// moves      cells, including moves that were undone and can be redone
// ply        how many of the moves are on the board
// isForfeit  whether the engine failed to move after the last of the moves

import { afterMove, answerOf, beforeMove, chanceOf, data } from "./game.js";
import { isFinished, moverOf, movesLeadingTo, truthOf } from "./game.js";
import { failuresOf } from "./verdicts.js";

export function stateAt(board, engine, moves = movesLeadingTo(board)) {
  const made = moves.filter((cell) => board[cell] !== ".");
  const start = made.reduce(beforeMove, board);
  return { engine, side: "", start, moves, ply: made.length, isForfeit: false };
}

export const firstState = () => stateAt(data.first_board, data.engines[0]);

export const boardOf = (state, ply = state.ply) =>
  state.moves.slice(0, ply).reduce(afterMove, state.start);

export const isReadersPly = (state, ply = state.ply) =>
  !state.side || moverOf(boardOf(state, ply)) === state.side;

export const hasForfeited = (state) =>
  state.isForfeit && state.ply === state.moves.length && !isReadersPly(state);

export const isEnginesTurn = (state) =>
  !isReadersPly(state) && !isFinished(boardOf(state)) && !hasForfeited(state);

// The move that the reader makes by choosing a cell, if any. Under gravity it is in that column.
export function moveFor(state, chosen) {
  const legal = data.holds_game && isReadersPly(state) ? truthOf(boardOf(state))?.legal : [];
  return legal?.find((cell) => data.move_names[cell] === data.move_names[chosen]);
}

// Whether the move of that ply is on the engine's side, and one that its recorded answer allows.
export function isEnginesMove(state, ply) {
  const answer = answerOf(state.engine, boardOf(state, ply));
  return !isReadersPly(state, ply) && answer !== null && chanceOf(answer, state.moves[ply]) > 0;
}

// The engine plays only in these three steps. Undo, Redo and the menus never change a game.

export const afterReadersMove = (state, cell) => afterEnginesMove(withMove(state, cell));

export const newGame = (state) => afterEnginesMove(withoutRedo({ ...state, ply: 0 }));

export function afterEnginesMove(state) {
  const answer = answerOf(state.engine, boardOf(state));
  if (!isEnginesTurn(state) || !answer) return state;
  const cell = drawCell(answer);
  return cell === null ? { ...withoutRedo(state), isForfeit: true } : withMove(state, cell);
}

function withMove(state, cell) {
  const ply = state.ply + 1;
  if (state.moves[state.ply] === cell) return { ...state, ply }; // the rest can still be redone
  const before = withoutRedo(state);
  return { ...before, moves: [...before.moves, cell], ply };
}

function withoutRedo(state) {
  return { ...state, moves: state.moves.slice(0, state.ply), isForfeit: false };
}

// A cell, with the chance that the answer gives it, or null for a failure.
function drawCell(answer) {
  const chances = answer.cells.map((cell) => chanceOf(answer, cell));
  const failing = failuresOf(answer).map((failure) => failure.chance);
  let left = Math.random() * [...chances, ...failing].reduce((sum, chance) => sum + chance);
  for (const [place, cell] of answer.cells.entries()) {
    left -= chances[place];
    if (left < 0) return cell;
  }
  return null;
}

// The reader's previous turn, or null if there is none.
export function undone(state) {
  const ply = [state.ply - 1, state.ply - 2].find((ply) => ply >= 0 && isReadersPly(state, ply));
  return ply === undefined ? null : { ...state, ply };
}

// The reader's next turn, or null if nothing was undone.
export function redone(state) {
  if (state.ply === state.moves.length) return null;
  const step = isReadersPly(state, state.ply + 1) ? 1 : 2;
  return { ...state, ply: Math.min(state.ply + step, state.moves.length) };
}
