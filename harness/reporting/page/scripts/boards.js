// Drawing a board: the explorer's own, the small boards that link to it, and a game's lines.

import { addressOf } from "./address.js";
import { byId, element } from "./dom.js";
import { CELLS, VALUES, answerOf, chanceOf, data, heldLines, moverOf, truthOf } from "./game.js";
import { stateAt } from "./state.js";
import { failureText, failuresOf, movesText, percent } from "./verdicts.js";
import { repeatsText, verdictText } from "./verdicts.js";

const SIGNS = { optimal: "✓", chosen: "◆" };
const WORDS = {
  optimal: "optimal",
  chosen: "engine's candidate",
  illegal: "engine's illegal move",
  "in-line": "in the line that ends the game",
};

export const cellButtons = CELLS.map(() => element("button", { type: "button" }));

const joined = (parts, separator) => parts.filter(Boolean).join(separator);

export function inLayers(squares) {
  const layers = data.layers.map((cells) => cells.map((cell) => squares[cell]));
  return layers.map((own) => element("span", { className: "layer" }, ...own));
}

const square = (className, text) => element("span", { className }, text);
const smallBoard = (squares) =>
  element("span", { className: "board", ariaHidden: "true" }, ...inLayers(squares));

// What a cell shows. `truth` and `answer` are null where there are to be no hints.
function viewOf(cell, board, truth, answer) {
  const chance = answer ? chanceOf(answer, cell) : 0;
  const mark = board[cell] === "." ? "" : board[cell].toUpperCase();
  const hints = [
    !truth && heldLines(board).some((line) => line.includes(cell)) && "in-line",
    truth?.optimal.includes(cell) && "optimal",
    chance > 0 && "chosen",
    answer && failuresOf(answer).some((failure) => failure.cells.includes(cell)) && "illegal",
  ].filter(Boolean);
  const className = joined([mark && `mark ${board[cell]}`, ...hints], " ");
  const weight = chance > 0 && answer.chances ? percent(chance) : "";
  return { mark, hints, className, weight, value: VALUES[truth?.valueAt(cell)] };
}

// `numbered` holds the moves of a proof that are on the board.
export function drawBoard(board, truth, answer, numbered) {
  for (const [cell, button] of cellButtons.entries()) {
    const { mark, hints, className, weight, value } = viewOf(cell, board, truth, answer);
    const number = numbered.indexOf(cell) + 1;
    const row = data.gravity ? `, row ${Math.floor(cell / data.columns) + 1} from the top` : "";
    const words = [mark || "empty", value, ...hints.map((hint) => WORDS[hint]), weight];
    const signs = hints.map((hint) => (hint === "chosen" && weight) || SIGNS[hint]);
    button.className = joined([className, number && "numbered"], " ");
    button.dataset.number = number;
    button.textContent = mark || joined([value, joined(signs, "\u2009")], "\n");
    button.ariaLabel = `${movesText(cell)}${row}: ${joined(words, ", ")}`;
  }
}

// A small board with the engine's answer, which opens in the explorer. Given the status of a
// failure, it is captioned with that failure's messages.
export function boardCard(engine, board, status = null) {
  const truth = truthOf(board);
  const answer = answerOf(engine, board);
  const squares = CELLS.map((cell) => {
    const { mark, hints, className } = viewOf(cell, board, truth, answer);
    return square(className, mark || hints.map((hint) => SIGNS[hint]).join(""));
  });
  const failures = failuresOf(answer).filter((failure) => failure.status === status);
  const lines = [
    `${moverOf(board).toUpperCase()} to move, depth\u00a0${truth.depth}`,
    ...failures.map((failure) => `✗ ${failureText(failure)}`),
    !failures.length && verdictText(answer, truth),
    repeatsText(answer),
  ].filter(Boolean);
  const card = element("a", { href: addressOf(stateAt(board, engine)) }, smallBoard(squares));
  card.append(...lines.map((line) => element("span", { className: "line" }, line)));
  card.ariaLabel = `${board}: ${lines.join(". ")}`;
  return card;
}

// The boards that the template names: each engine's worst mistakes and failures.
export function drawGallery(gallery) {
  const { engine, boards, status } = gallery.dataset;
  const cards = boards.split(" ").map((board) => boardCard(data.engines[engine], board, status));
  gallery.replaceChildren(...cards);
}

export function drawLinesThrough(chosen) {
  const cardOf = (line) => {
    const squareOf = (cell) =>
      square(line.includes(cell) ? "in-line" : "", cell === chosen ? "●" : "");
    return element("div", {}, smallBoard(CELLS.map(squareOf)), line.join(", "));
  };
  const cards = data.lines.filter((line) => line.includes(chosen)).map(cardOf);
  byId("through").value = chosen;
  byId("line-cards").replaceChildren(...(cards.length ? cards : ["This cell is on no line."]));
}
