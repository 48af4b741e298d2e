// The explorer's state, and the steps that change it. Each step returns a new state.
//
// engine     one of data.engines
// side       "x" or "o", which the reader plays against the engine; "" while exploring
// moves      a game from the empty board, including moves that were undone and can be redone
// ply        how many of the moves are on the board
// drawn      the cells among the moves that this engine drew from its own answers
// isForfeit  whether the engine failed to move at the end of the game

import { answerOf, chanceOf, data, truthOf } from "./data.js";
import { afterMark, isFinished, isLegal, moverAt, movesLeadingTo, replay } from "./game.js";
import { failuresOf } from "./verdicts.js";

export function stateAt(board, engine, moves = movesLeadingTo(board)) {
  const ply = board.replaceAll(".", "").length;
  return { engine, side: "", moves, ply, drawn: [], isForfeit: false };
}

// Of a large game: only a recorded board, or the end of a game.
export const mayShow = (board) => !data.is_large || truthOf(board) !== null || isFinished(board);

export const firstState = () => stateAt(data.first_board, data.engines[0]);
export const boardOf = (state) => replay(state.moves.slice(0, state.ply));
export const hasForfeited = (state) => state.isForfeit && state.ply === state.moves.length;

export const isReadersPly = (state, ply) => !state.side || moverAt(ply) === state.side;

export function isEnginesTurn(state) {
  return !isReadersPly(state, state.ply) && !isFinished(boardOf(state)) && !hasForfeited(state);
}

export function mayPlay(state, cell) {
  const board = boardOf(state);
  return isReadersPly(state, state.ply) && isLegal(board, cell) && mayShow(afterMark(board, cell));
}

// Another engine, or another side. What has been played so far is then none of the engine's doing.
export const recast = (state, change) => ({ ...state, ...change, drawn: [], isForfeit: false });

// The engine plays only in these three steps. Undo, Redo and the menus never change a game.

export const afterReadersMove = (state, cell) => afterEnginesMove(afterMove(state, cell));

export const newGame = (state) => afterEnginesMove(withoutRedo({ ...state, ply: 0 }));

export function afterEnginesMove(state) {
  const answer = answerOf(state.engine, boardOf(state));
  if (!isEnginesTurn(state) || !answer) return state;
  const cell = drawCell(answer);
  if (cell === null) return { ...withoutRedo(state), isForfeit: true };
  const moved = afterMove(state, cell);
  return { ...moved, drawn: moved.moves.filter((move) => [...moved.drawn, cell].includes(move)) };
}

function afterMove(state, cell) {
  const ply = state.ply + 1;
  if (state.moves[state.ply] === cell) return { ...state, ply }; // the rest can still be redone
  const before = withoutRedo(state);
  return { ...before, moves: [...before.moves, cell], ply };
}

function withoutRedo(state) {
  const moves = state.moves.slice(0, state.ply);
  const drawn = state.drawn.filter((cell) => moves.includes(cell));
  return { ...state, moves, drawn, isForfeit: false };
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
  return ply !== undefined && mayShow(boardOf({ ...state, ply })) ? { ...state, ply } : null;
}

// The reader's next turn, or null if nothing was undone.
export function redone(state) {
  if (state.ply === state.moves.length) return null;
  const step = isReadersPly(state, state.ply + 1) ? 1 : 2;
  return { ...state, ply: Math.min(state.ply + step, state.moves.length) };
}
