// The explorer's state as a link.
//
//   #o...x.x../nars-v2    a board and an engine
//   ?moves=4,0,6          the game's moves, as cells
//   &as=x&forfeit         the side that the reader plays, and that the engine has failed to move

import { answerOf, data, isLegal, movesLeadingTo, truthOf } from "./game.js";
import { boardOf, stateAt } from "./state.js";

const POSITION = /^#(?<board>[xo.]+)(?:\/(?<label>[^?]*))?(?:\?(?<query>.*))?$/i;

export class BadAddress extends Error {}

export const isPosition = (hash) => POSITION.test(hash);

export function addressOf(state) {
  const board = boardOf(state);
  const label = encodeURIComponent(state.engine.label).replace(/%2C|%3A|%3D/g, decodeURIComponent);
  const query = [];
  if (String(state.moves) !== String(movesLeadingTo(board))) query.push(`moves=${state.moves}`);
  if (state.side) query.push(`as=${state.side}`);
  if (state.isForfeit) query.push("forfeit");
  return `#${board}/${label}` + (query.length ? `?${query.join("&")}` : "");
}

// Throws BadAddress, with a sentence for the reader. A link is believed only in what can be true.
export function stateFrom(hash) {
  const { groups } = hash.match(POSITION);
  const query = new URLSearchParams(groups.query);
  const moves = query.get("moves")?.split(",").map(Number);
  const state = gameAt(groups.board.toLowerCase(), engineNamed(groups.label), moves);
  const side = ["x", "o"].includes(query.get("as")) && data.is_playable ? query.get("as") : "";
  const last = answerOf(state.engine, boardOf(state, state.moves.length));
  return { ...state, side, isForfeit: query.has("forfeit") && Boolean(last?.failures) };
}

// With the link's moves if they lead to its board, and otherwise with any that do.
function gameAt(board, engine, moves) {
  const isSound = (state) =>
    boardOf(state) === board &&
    truthOf(state.start) !== null &&
    !movesLeadingTo(state.start).length &&
    state.moves.every((cell, ply) => isLegal(boardOf(state, ply), cell));
  const state = [stateAt(board, engine, moves), stateAt(board, engine)].find(isSound);
  if (state) return state;
  const flaw = data.holds_game ? "cannot arise in this game" : "is not in this page";
  throw new BadAddress(`The link's board, ${board}, ${flaw}.`);
}

function engineNamed(text) {
  if (!text) return data.engines[0];
  const label = decoded(text);
  const engine = data.engines.find((engine) => engine.label === label || engine.label === text);
  if (!engine) throw new BadAddress(`The link's engine, ${label}, is not in this run.`);
  return engine;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // a % that was typed as it stands
  }
}
