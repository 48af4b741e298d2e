// Showing a state in the explorer. Nothing here changes one.

import { cellButtons, drawBoard } from "./boards.js";
import { byId, element, labelElement } from "./dom.js";
import { VALUES, afterMove, answerOf, data, isFinished, moverOf, nameOf } from "./game.js";
import { proofOf, transcriptOf, truthOf } from "./game.js";
import { boardOf, hasForfeited, isEnginesMove, isEnginesTurn, isReadersPly } from "./state.js";
import { moveFor, redone, undone } from "./state.js";
import { KINDS, endingText, failureText, failuresOf, movesText, playsText } from "./verdicts.js";
import { repeatsText, verdictText } from "./verdicts.js";

// `step` is how many moves of the proof are to be shown on the board.
export function drawExplorer(state, step = 0) {
  const board = boardOf(state);
  const truth = state.side ? null : truthOf(board); // no hints during a game
  const answer = truth && answerOf(state.engine, board);
  const proof = proofOf(answer, board) ?? [];
  const shown = proof.slice(0, step);
  if (shown.length) drawBoard(shown.reduce(afterMove, board), null, null, shown);
  else drawBoard(board, truth, answer, []);
  for (const [cell, button] of cellButtons.entries()) {
    button.ariaDisabled = shown.length > 0 || moveFor(state, cell) === undefined;
  }
  drawControls(state, board);
  byId("status").textContent = state.side ? gameStatus(state, board) : positionStatus(board);
  byId("moves").replaceChildren(...moveItems(state));
  byId("game").hidden = !state.moves.length;
  byId("proof").hidden = !proof.length;
  if (proof.length) drawProof(board, proof, shown.length);
  byId("hints").hidden = !truth;
  if (truth) drawAnswers(state.engine, board, truth);
}

function drawControls(state, board) {
  byId("engine").selectedIndex = data.engines.indexOf(state.engine);
  byId("mode").value = state.side;
  byId("history").hidden = !data.holds_game && !state.moves.length;
  byId("undo").ariaDisabled = !undone(state); // a button that is `disabled` loses the focus
  byId("redo").ariaDisabled = !redone(state);
  byId("reply").hidden = !(isEnginesTurn(state) && answerOf(state.engine, board));
}

function positionStatus(board) {
  if (isFinished(board)) return endingText(board);
  const truth = truthOf(board);
  if (!truth) return "The run has no answers.";
  const depth = [`${truth.depth}`, data.depth_names[truth.depth]].filter(Boolean).join(": ");
  const optimal = truth.depth ? ` Optimal: ${movesText(...truth.optimal)}.` : "";
  const turn = `${moverOf(board).toUpperCase()} to move.`;
  return `${turn} Perfect play gives a ${VALUES[truth.best]}.${optimal} Depth\u00a0${depth}.`;
}

function gameStatus(state, board) {
  const isSetUp = state.moves
    .slice(0, state.ply)
    .some((_, ply) => !isReadersPly(state, ply) && !isEnginesMove(state, ply));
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
  const hasReplied = state.ply > 0 && isEnginesMove(state, state.ply - 1);
  const reply = hasReplied ? `${name} plays ${movesText(state.moves[state.ply - 1])}. ` : "";
  return reply + (isFinished(board) ? endingText(board) : "Your move.");
}

// Such as "X 4". While exploring, a move that is not optimal gets a question mark, as in chess.
function moveItems(state) {
  return state.moves.map((cell, ply) => {
    const board = boardOf(state, ply);
    const isMistake = !state.side && !truthOf(board).optimal.includes(cell);
    const text = `${moverOf(board).toUpperCase()} ${data.move_names[cell]}${isMistake ? "?" : ""}`;
    const item = element("li", { title: isMistake ? "Not optimal" : "" }, text);
    item.classList.toggle("mistake", isMistake);
    item.classList.toggle("undone", ply >= state.ply);
    return item;
  });
}

function drawProof(board, proof, step) {
  const [mover, other] = moverOf(board) === "x" ? "XO" : "OX";
  const first = movesText(proof[0]);
  const claim = truthOf(board).optimal.includes(proof[0])
    ? `The missed win: with ${first}, ${mover} wins`
    : `Why ${first} is wrong: after it, ${other} wins`;
  const when = ["at once", "with the reply"][proof.length - 1];
  byId("claim").textContent =
    `${claim} ${when ?? `on move ${proof.length}, against the longest defence`}.`;
  const move =
    step && `Move ${step}: ${step % 2 ? mover : other} plays ${movesText(proof[step - 1])}.`;
  const ending = step === proof.length ? ` ${endingText(proof.reduce(afterMove, board))}` : "";
  byId("step-status").textContent = move ? move + ending : "Step through the moves on the board.";
  Object.assign(byId("step"), { max: proof.length, value: step });
  byId("back").ariaDisabled = step === 0;
  byId("next").ariaDisabled = step === proof.length;
}

function drawAnswers(current, board, truth) {
  const rows = data.engines.map((engine) => answerRow(engine, engine === current, board, truth));
  byId("answer-rows").replaceChildren(...rows);
  const transcript = transcriptOf(current, board);
  byId("transcript").hidden = !(current.has_transcripts && answerOf(current, board));
  byId("transcript").querySelector("pre").textContent =
    transcript ?? "The page holds none for this board. An export of the run has every transcript.";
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
