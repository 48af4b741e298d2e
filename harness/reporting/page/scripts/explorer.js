// Showing a state in the explorer. Nothing here changes one.

import { drawButton } from "./boards.js";
import { CELLS, VALUES, answerOf, data, nameOf, transcriptOf, truthOf } from "./data.js";
import { byId, element, labelElement } from "./dom.js";
import { ending, isFinished, moverAt, replay } from "./game.js";
import { boardOf, hasForfeited, isEnginesTurn, isReadersPly, mayPlay } from "./state.js";
import { redone, undone } from "./state.js";
import { KINDS, failureText, failuresOf, playsText, repeatsText, verdictText } from "./verdicts.js";

export const cellButtons = CELLS.map(() => element("button", { type: "button" }));

export function drawExplorer(state) {
  const board = boardOf(state);
  const truth = state.side ? null : truthOf(board); // no hints during a game
  const answer = truth && answerOf(state.engine, board);
  for (const [cell, button] of cellButtons.entries()) {
    drawButton(button, cell, board, truth, answer);
    button.setAttribute("aria-disabled", !mayPlay(state, cell));
  }
  drawControls(state, board);
  byId("status").textContent = state.side ? gameStatus(state, board) : positionStatus(state, board);
  byId("moves").replaceChildren(...state.moves.map((_, ply) => moveItem(state, ply)));
  byId("game").hidden = data.is_large || !state.moves.length;
  byId("hints").hidden = byId("key").hidden = !truth;
  if (!truth) return;
  const rows = data.engines.map((engine) =>
    answerRow(engine, engine === state.engine, board, truth),
  );
  byId("answers")
    .querySelector("tbody")
    .replaceChildren(...rows);
  drawTranscript(state.engine, board);
}

function drawControls(state, board) {
  byId("engine").selectedIndex = data.engines.indexOf(state.engine);
  byId("mode").value = state.side;
  byId("undo").ariaDisabled = !undone(state); // a button that is `disabled` loses the focus
  byId("redo").ariaDisabled = !redone(state);
  byId("reply").hidden = !(isEnginesTurn(state) && answerOf(state.engine, board));
}

function outcome(board) {
  if (!ending(board)) return "A draw.";
  const { holder, winner } = ending(board);
  const why = holder === winner ? "" : `${holder.toUpperCase()} holds a line, so `;
  return `${why}${winner.toUpperCase()} wins.`;
}

function positionStatus(state, board) {
  if (isFinished(board)) return outcome(board);
  const turn = `${moverAt(state.ply).toUpperCase()} to move.`;
  const truth = truthOf(board);
  if (!truth)
    return `${turn} This board is not in the page. Choose one of the recorded boards below.`;
  const value = `Perfect play gives a ${VALUES[truth.best]}.`;
  return `${turn} ${value} Optimal: ${truth.optimal.join(", ")}. Depth ${truth.depth}.`;
}

function gameStatus(state, board) {
  const isSetUp = state.moves
    .slice(0, state.ply)
    .some((cell, ply) => !isReadersPly(state, ply) && !state.drawn.includes(cell));
  const side = state.side === "x" ? "O" : "X";
  const caveat = ` ${nameOf(state.engine)} did not make all of ${side}'s moves here.`;
  return turnStatus(state, board) + (isSetUp ? caveat : "");
}

function turnStatus(state, board) {
  const name = nameOf(state.engine);
  const answer = answerOf(state.engine, board);
  if (hasForfeited(state)) {
    const reasons = new Set(failuresOf(answer).map((failure) => KINDS[failure.status]));
    return `${name} forfeits (${[...reasons].join(" or ")}). You win.`;
  }
  if (isEnginesTurn(state)) {
    return answer
      ? `It is the turn of ${name}.`
      : `The run has no answer from ${name} to this board.`;
  }
  const last = state.moves[state.ply - 1];
  const reply = state.drawn.includes(last) ? `${name} plays ${last}. ` : "";
  return reply + (isFinished(board) ? outcome(board) : "Your move.");
}

// Such as "X 4". While exploring, a move that is not optimal gets a question mark, as in chess.
function moveItem(state, ply) {
  const cell = state.moves[ply];
  const truth = state.side ? null : truthOf(replay(state.moves.slice(0, ply)));
  const isMistake = Boolean(truth) && !truth.optimal.includes(cell);
  const text = `${moverAt(ply).toUpperCase()} ${cell}${isMistake ? "?" : ""}`;
  const item = element("li", { title: isMistake ? "Not optimal" : "" }, text);
  item.classList.toggle("mistake", isMistake);
  item.classList.toggle("undone", ply >= state.ply);
  return item;
}

function answerRow(engine, isCurrent, board, truth) {
  const answer = answerOf(engine, board);
  const verdict = element("td", {}, answer ? verdictText(answer, truth) : "not recorded");
  if (answer) {
    const reasonOf = (failure) => (failure.chance < 1 ? failureText(failure) : failure.message);
    const details = [...failuresOf(answer).map(reasonOf), repeatsText(answer)].filter(Boolean);
    verdict.append(...details.map((text) => element("small", {}, text)));
  }
  return element(
    "tr",
    { className: isCurrent ? "current" : "" },
    element("th", { scope: "row" }, labelElement(engine)),
    element("td", {}, answer ? playsText(answer) : "–"),
    verdict,
  );
}

function drawTranscript(engine, board) {
  const transcript = transcriptOf(engine, board);
  const isExpected = engine.has_transcripts && answerOf(engine, board) !== null;
  byId("transcript").hidden = !transcript && !isExpected;
  byId("transcript").querySelector("pre").textContent =
    transcript ?? "The page holds none for this board. `noughts export` gives every transcript.";
}
