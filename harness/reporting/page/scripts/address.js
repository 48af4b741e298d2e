// The explorer's state as a link.
//
//   #o...x.x../nars-v2    a board and an engine
//   ?moves=4,0,6          the game's moves
//   &as=x&drew=0&forfeit  the side that the reader plays, and what the engine has done

import { answerOf, chanceOf, data } from "./data.js";
import { movesLeadingTo, plyOf, replay } from "./game.js";
import { boardOf, isReadersPly, mayShow, stateAt } from "./state.js";

const POSITION = /^#(?<board>[xo.]+)(?:\/(?<label>[^?]*))?(?:\?(?<query>.*))?$/i;

export class BadAddress extends Error {}

export const isPosition = (hash) => POSITION.test(hash);

export function addressOf(state) {
  const board = boardOf(state);
  const label = encodeURIComponent(state.engine.label).replace(/%2C|%3A|%3D/g, decodeURIComponent);
  const query = [];
  if (String(state.moves) !== String(movesLeadingTo(board))) query.push(`moves=${state.moves}`);
  if (state.side) query.push(`as=${state.side}`);
  if (state.drawn.length) query.push(`drew=${state.drawn}`);
  if (state.isForfeit) query.push("forfeit");
  return `#${board}/${label}` + (query.length ? `?${query.join("&")}` : "");
}

// Throws BadAddress, with a sentence for the reader.
export function stateFrom(hash) {
  const { groups } = hash.match(POSITION);
  const board = groups.board.toLowerCase();
  const query = new URLSearchParams(groups.query);
  const state = stateAt(board, engineNamed(groups.label), movesFor(board, query.get("moves")));
  const side = ["x", "o"].includes(query.get("as")) && data.is_playable ? query.get("as") : "";
  if (!mayShow(board)) throw new BadAddress(`The link's board, ${board}, is not in this page.`);
  return withClaims({ ...state, side }, query);
}

// A link is believed only in what the engine's recorded answers allow.
function withClaims(state, query) {
  const answerAt = (ply) =>
    isReadersPly(state, ply) ? null : answerOf(state.engine, replay(state.moves.slice(0, ply)));
  const claimed = query.get("drew")?.split(",") ?? [];
  const drawn = state.moves.filter(
    (cell, ply) => claimed.includes(`${cell}`) && answerAt(ply) && chanceOf(answerAt(ply), cell),
  );
  const isForfeit = query.has("forfeit") && Boolean(answerAt(state.moves.length)?.failures);
  return { ...state, drawn, isForfeit };
}

function movesFor(board, listed) {
  const moves = listed?.split(",").map(Number);
  if (moves && replay(moves) && replay(moves.slice(0, plyOf(board))) === board) return moves;
  const found = board.length === data.size ? movesLeadingTo(board) : null;
  if (!found) throw new BadAddress(`The link's board, ${board}, cannot arise in this game.`);
  return found;
}

function engineNamed(text) {
  if (!text) return data.engines[0];
  const label = decoded(text);
  const named = data.engines.find((engine) => engine.label === label || engine.label === text);
  const numbered = /^\d+$/.test(label) ? data.engines[label] : null; // as older pages wrote links
  const engine = named ?? numbered;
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
