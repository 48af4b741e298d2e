// Putting moves, answers and endings into words.

import { VALUES, chanceOf, data, heldLines } from "./game.js";

// What a list of boards can be filtered by. One answer can be of several kinds.
export const KINDS = {
  optimal: "optimal",
  mistake: "mistake",
  illegal: "illegal",
  no_move: "no move",
  timeout: "timeout",
  error: "error",
};

export const failuresOf = (answer) => answer.failures ?? [];
const mistakesOf = (answer, truth) => answer.cells.filter((cell) => !truth.optimal.includes(cell));

export function kindsOf(answer, truth) {
  const kinds = new Set(failuresOf(answer).map((failure) => failure.status));
  if (mistakesOf(answer, truth).length) kinds.add("mistake");
  return kinds.size ? [...kinds] : ["optimal"];
}

// Only all is 100%, and only none is 0%.
export function percent(chance) {
  const rounded = Math.round(100 * chance);
  if (rounded === 0 && chance > 0) return "<1%";
  if (rounded === 100 && chance < 1) return ">99%";
  return `${rounded}%`;
}

const namesOf = (cells) => cells.map((cell) => data.move_names[cell]).sort((a, b) => a - b);

// Such as "cell 4", or "columns 3, 5" under gravity.
export const movesText = (...cells) =>
  `${data.gravity ? "column" : "cell"}${cells.length > 1 ? "s" : ""} ${namesOf(cells).join(", ")}`;

export function endingText(board) {
  const [line] = heldLines(board);
  if (!line) return "A draw.";
  const holder = board[line[0]].toUpperCase();
  const other = holder === "X" ? "O" : "X";
  return data.misere ? `${holder} holds a line, so ${other} wins.` : `${holder} wins.`;
}

// Such as "2 6" for a tie, or "4 (70%), 1 (30%)".
export function playsText(answer) {
  if (!answer.cells.length) return "–";
  if (!answer.chances) return namesOf(answer.cells).join(" ");
  const likeliestFirst = [...answer.cells].sort(
    (a, b) => chanceOf(answer, b) - chanceOf(answer, a),
  );
  const shown = likeliestFirst
    .slice(0, 3)
    .map((cell) => `${data.move_names[cell]}\u00a0(${percent(chanceOf(answer, cell))})`);
  return shown.join(", ") + (likeliestFirst.length > 3 ? ", …" : "");
}

// Such as "✓ optimal", "✗ draw to loss" or "1 of 2 optimal; else win to draw".
export function verdictText(answer, truth) {
  const mistakes = mistakesOf(answer, truth);
  const faults = [...new Set(failuresOf(answer).map((failure) => KINDS[failure.status]))];
  if (mistakes.length) {
    const values = [...new Set(mistakes.map(truth.valueAt))].sort().reverse();
    faults.unshift(`${VALUES[truth.best]} to ${values.map((value) => VALUES[value]).join("/")}`);
  }
  const right = answer.cells.filter((cell) => truth.optimal.includes(cell));
  if (!faults.length) return "✓ optimal";
  if (!right.length) return `✗ ${faults.join(" or ")}`;
  return `${optimalShare(answer, right)} optimal; else ${faults.join(" or ")}`;
}

function optimalShare(answer, right) {
  if (!answer.chances) return `${right.length} of ${answer.cells.length}`;
  const chance = right.reduce((sum, cell) => sum + chanceOf(answer, cell), 0);
  return percent(Math.min(chance, 0.999)); // the chances are rounded, and some answer is wrong
}

// Such as "illegal, 30% of the time: cell 0 is taken".
export function failureText(failure) {
  const often = failure.chance < 1 ? `, ${percent(failure.chance)} of the time` : "";
  const reason = failure.message ? `: ${failure.message}` : "";
  return KINDS[failure.status] + often + reason;
}

// Which of several answers went wrong, or "" if there is nothing to tell apart.
export function repeatsText(answer) {
  if (!answer.repeats) return "";
  const { count, wrong, seeds } = answer.repeats;
  const under = seeds ? `, under seed${seeds.length > 1 ? "s" : ""} ${seeds.join(", ")}` : "";
  return `Wrong in ${wrong} of ${count} answers${under}.`;
}
