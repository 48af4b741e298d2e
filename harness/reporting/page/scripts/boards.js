// Drawing a board: the explorer's cells, and the small boards that link to it.

import { addressOf } from "./address.js";
import { CELLS, VALUES, answerOf, chanceOf, truthOf } from "./data.js";
import { element } from "./dom.js";
import { moverAt, plyOf } from "./game.js";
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
const signsOf = (view) => [view.isOptimal && "✓", view.isChosen && "◆"];

export function drawButton(button, cell, board, truth, answer) {
  const view = viewOf(cell, board, truth, answer);
  const signs = joined([...signsOf(view), view.weight], " ");
  const words = [
    view.mark || "empty",
    view.value,
    view.isOptimal && "optimal",
    view.isChosen && "engine's candidate",
    view.isIllegal && "engine's illegal move",
    view.weight,
  ];
  setClasses(button, view);
  button.textContent = view.mark || joined([view.value, signs], "\n");
  button.setAttribute("aria-label", `Cell ${cell}: ${joined(words, ", ")}`);
}

// A small board with the engine's answer, which opens in the explorer. Given the status of a
// failure, it is captioned with that failure's message.
export function boardCard(engine, board, status = null) {
  const truth = truthOf(board);
  const answer = answerOf(engine, board);
  const picture = element("span", { className: "board" });
  picture.setAttribute("aria-hidden", true);
  for (const cell of CELLS) {
    const view = viewOf(cell, board, truth, answer);
    const square = element("span", {}, view.mark || joined(signsOf(view), ""));
    setClasses(square, view);
    picture.append(square);
  }
  const failure = failuresOf(answer).find((failure) => failure.status === status);
  const lines = [
    `${moverAt(plyOf(board)).toUpperCase()} to move, depth\u00a0${truth.depth}`,
    failure ? `✗ ${failureText(failure)}` : verdictText(answer, truth),
    repeatsText(answer),
  ].filter(Boolean);
  const card = element("a", { href: addressOf(stateAt(board, engine)) }, picture);
  card.append(...lines.map((line) => element("span", { className: "line" }, line)));
  card.setAttribute("aria-label", `${board}: ${lines.join(". ")}`);
  return card;
}
