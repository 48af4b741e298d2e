// Drawing a board: the explorer's cells, the small boards that link to it, and a game's lines.

import { addressOf } from "./address.js";
import { CELLS, VALUES, answerOf, chanceOf, data, truthOf } from "./data.js";
import { element } from "./dom.js";
import { heldLines, moverAt, plyOf } from "./game.js";
import { stateAt } from "./state.js";
import { failureText, failuresOf, percent, repeatsText, verdictText } from "./verdicts.js";

// What a cell shows. `truth` and `answer` are null where there are to be no hints.
function viewOf(cell, board, truth, answer) {
  const mark = board[cell] === "." ? "" : board[cell].toUpperCase();
  const chance = answer ? chanceOf(answer, cell) : 0;
  return {
    mark,
    value: truth && !mark ? VALUES[truth.valueAt(cell)] : "",
    isOptimal: Boolean(truth?.optimal.includes(cell)),
    isChosen: chance > 0,
    isIllegal:
      Boolean(answer) && failuresOf(answer).some((failure) => failure.cells.includes(cell)),
    weight: chance > 0 && answer.chances ? percent(chance) : "",
  };
}

function setClasses(node, view) {
  node.classList.toggle("mark", Boolean(view.mark));
  node.classList.toggle("optimal", view.isOptimal);
  node.classList.toggle("chosen", view.isChosen);
  node.classList.toggle("illegal", view.isIllegal);
}

const joined = (parts, separator) => parts.filter(Boolean).join(separator);
const signsOf = (view, weight = "") => [view.isOptimal && "✓", view.isChosen && (weight || "◆")];

export function drawButton(button, cell, board, truth, answer) {
  const view = viewOf(cell, board, truth, answer);
  const signs = joined(signsOf(view, view.weight), "\u2009");
  const isInLine = heldLines(board).some((line) => line.includes(cell));
  const words = [
    view.mark || "empty",
    isInLine && "in the line that ends the game",
    view.value,
    view.isOptimal && "optimal",
    view.isChosen && "engine's candidate",
    view.isIllegal && "engine's illegal move",
    view.weight,
  ];
  setClasses(button, view);
  button.classList.toggle("in-line", isInLine);
  button.textContent = view.mark || joined([view.value, signs], "\n");
  button.setAttribute("aria-label", `Cell ${cell}: ${joined(words, ", ")}`);
}

// A small board with the engine's answer, which opens in the explorer. Given the status of a
// failure, it is captioned with that failure's messages.
export function boardCard(engine, board, status = null) {
  const truth = truthOf(board);
  const answer = answerOf(engine, board);
  const squares = CELLS.map((cell) => {
    const view = viewOf(cell, board, truth, answer);
    const square = element("span", {}, view.mark || joined(signsOf(view), ""));
    setClasses(square, view);
    return square;
  });
  const failures = failuresOf(answer).filter((failure) => failure.status === status);
  const lines = [
    `${moverAt(plyOf(board)).toUpperCase()} to move, depth\u00a0${truth.depth}`,
    ...failures.map((failure) => `✗ ${failureText(failure)}`),
    !failures.length && verdictText(answer, truth),
    repeatsText(answer),
  ].filter(Boolean);
  const card = element("a", { href: addressOf(stateAt(board, engine)) }, smallBoard(squares));
  card.append(...lines.map((line) => element("span", { className: "line" }, line)));
  card.setAttribute("aria-label", `${board}: ${lines.join(". ")}`);
  return card;
}

// The boards that the template names: each engine's worst mistakes and failures.
export function drawGallery(gallery) {
  const { engine, boards, status } = gallery.dataset;
  const cards = boards.split(" ").map((board) => boardCard(data.engines[engine], board, status));
  gallery.replaceChildren(...cards);
}

export function lineCard(line) {
  const squares = CELLS.map((cell) =>
    line.includes(cell) ? element("span", { className: "in-line" }, "●") : element("span"),
  );
  return element("div", {}, smallBoard(squares), line.join(", "));
}

const smallBoard = (squares) =>
  element("span", { className: "board", ariaHidden: "true" }, ...squares);
