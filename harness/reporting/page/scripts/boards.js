// Drawing a board: the explorer's own, the small boards that link to it, and a game's lines.

import { addressOf } from "./address.js";
import { byId, element } from "./dom.js";
import { CELLS, VALUES, answerOf, chanceOf, data, heldLines, moverOf, truthOf } from "./game.js";
import { stateAt } from "./state.js";
import { failureText, failuresOf, movesText, percent } from "./verdicts.js";
import { repeatsText, verdictText } from "./verdicts.js";

export const cellButtons = CELLS.map(() => element("button", { type: "button" }));

const joined = (parts, separator) => parts.filter(Boolean).join(separator);
const signsOf = (view, weight = "") => [view.isOptimal && "✓", view.isChosen && (weight || "◆")];

export function inLayers(squares) {
  const layerOf = (cells) =>
    element("span", { className: "layer" }, ...cells.map((c) => squares[c]));
  return data.layers.map(layerOf);
}

const smallBoard = (squares) =>
  element("span", { className: "board", ariaHidden: "true" }, ...inLayers(squares));

// What a cell shows. `truth` and `answer` are null where there are to be no hints.
function viewOf(cell, board, truth, answer) {
  const chance = answer ? chanceOf(answer, cell) : 0;
  const failures = answer ? failuresOf(answer) : [];
  return {
    mark: board[cell] === "." ? "" : board[cell].toUpperCase(),
    value: VALUES[truth?.valueAt(cell)],
    isOptimal: truth?.optimal.includes(cell),
    isChosen: chance > 0,
    isIllegal: failures.some((failure) => failure.cells.includes(cell)),
    isInLine: !truth && heldLines(board).some((line) => line.includes(cell)),
    weight: chance > 0 && answer.chances ? percent(chance) : "",
  };
}

function classesOf(view) {
  const mark = view.mark && `mark ${view.mark.toLowerCase()}`;
  const hints = [
    view.isOptimal && "optimal",
    view.isChosen && "chosen",
    view.isIllegal && "illegal",
  ];
  return joined([mark, ...hints, view.isInLine && "in-line"], " ");
}

// `numbered` holds the moves of a proof that are on the board.
export function drawBoard(board, truth, answer, numbered) {
  for (const [cell, button] of cellButtons.entries()) {
    const view = viewOf(cell, board, truth, answer);
    const number = numbered.indexOf(cell) + 1;
    const words = [
      view.mark || "empty",
      number && `move ${number} of the proof`,
      view.isInLine && "in the line that ends the game",
      view.value,
      view.isOptimal && "optimal",
      view.isChosen && "engine's candidate",
      view.isIllegal && "engine's illegal move",
      view.weight,
    ];
    const row = data.gravity ? `, row ${Math.floor(cell / data.columns) + 1} from the top` : "";
    const signs = joined(signsOf(view, view.weight), "\u2009");
    button.className = joined([classesOf(view), number && "numbered"], " ");
    button.dataset.number = number;
    button.textContent = view.mark || joined([view.value, signs], "\n");
    button.ariaLabel = `${movesText(cell)}${row}: ${joined(words, ", ")}`;
  }
}

// A small board with the engine's answer, which opens in the explorer. Given the status of a
// failure, it is captioned with that failure's messages.
export function boardCard(engine, board, status = null) {
  const truth = truthOf(board);
  const answer = answerOf(engine, board);
  const squares = CELLS.map((cell) => {
    const view = viewOf(cell, board, truth, answer);
    return element("span", { className: classesOf(view) }, view.mark || joined(signsOf(view), ""));
  });
  const failures = failuresOf(answer).filter((failure) => failure.status === status);
  const lines = [
    `${moverOf(board).toUpperCase()} to move, depth\u00a0${truth.depth}`,
    ...failures.map((failure) => `✗ ${failureText(failure)}`),
    !failures.length && verdictText(answer, truth),
    repeatsText(answer),
  ].filter(Boolean);
  const link = {
    href: addressOf(stateAt(board, engine)),
    ariaLabel: `${board}: ${lines.join(". ")}`,
  };
  const captions = lines.map((line) => element("span", { className: "line" }, line));
  return element("a", link, smallBoard(squares), ...captions);
}

// The boards that the template names: each engine's worst mistakes and failures.
export function drawGallery(gallery) {
  const { engine, boards, status } = gallery.dataset;
  const cards = boards.split(" ").map((board) => boardCard(data.engines[engine], board, status));
  gallery.replaceChildren(...cards);
}

export function drawLinesThrough(chosen) {
  const cards = data.lines
    .filter((line) => line.includes(chosen))
    .map((line) => {
      const squareOf = (cell) =>
        element(
          "span",
          { className: line.includes(cell) ? "in-line" : "" },
          cell === chosen ? "●" : "",
        );
      return element("div", {}, smallBoard(CELLS.map(squareOf)), line.join(", "));
    });
  byId("through").value = chosen;
  byId("line-cards").replaceChildren(...(cards.length ? cards : ["This cell is on no line."]));
}
