// What each control does.

import { cellButtons, drawGallery, drawLinesThrough, inLayers } from "./boards.js";
import { byId, reveal } from "./dom.js";
import { drawExplorer } from "./explorer.js";
import { data } from "./game.js";
import { amend, current, go, startNavigation } from "./navigation.js";
import { filterRecorded, setUpRecorded } from "./recorded.js";
import { afterEnginesMove, afterReadersMove, moveFor, newGame, redone, undone } from "./state.js";
import {} from "./tables.js";

const ARROW_STEPS = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -data.columns,
  ArrowDown: data.columns,
};

function onArrowKey(node, act) {
  node.addEventListener("keydown", (event) => {
    if (!(event.key in ARROW_STEPS) || event.altKey || event.metaKey) return; // Alt+Left is Back
    event.preventDefault();
    act(ARROW_STEPS[event.key]);
  });
}

function setUpBoard() {
  for (const [cell, button] of cellButtons.entries()) {
    const name = data.move_names[cell];
    button.dataset.cell = cell;
    if (data.move_names.indexOf(name) === cell) button.dataset.name = name; // once for a column
    button.addEventListener("click", () => {
      if (button.ariaDisabled === "false") go(afterReadersMove(current, moveFor(current, cell)));
      if (byId("lines")) drawLinesThrough(cell);
    });
    onArrowKey(button, (step) => cellButtons[cell + step]?.focus());
  }
  byId("board").append(...inLayers(cellButtons));
  byId("through")?.addEventListener("change", () =>
    drawLinesThrough(byId("through").selectedIndex),
  );
  if (byId("lines")) drawLinesThrough(0);
}

// Stepping through a proof changes only what is drawn, so the address goes on naming the mistake.
function setUpProof() {
  const stepBy = (moves) => drawExplorer(current, Math.max(0, byId("step").valueAsNumber + moves));
  byId("step").addEventListener("input", () => stepBy(0));
  byId("back").addEventListener("click", () => stepBy(-1));
  byId("next").addEventListener("click", () => stepBy(1));
  onArrowKey(byId("proof"), (step) => stepBy(Math.sign(step)));
}

function chooseEngine(index) {
  const engine = data.engines[index];
  amend({ ...current, engine, isForfeit: current.isForfeit && engine === current.engine });
}

// Choosing a side before any move starts a game. In mid-game it plays nothing.
function chooseSide(side) {
  const state = { ...current, side };
  amend(state.moves.length ? state : newGame(state));
}

function setUpControls() {
  byId("engine").addEventListener("change", (event) => chooseEngine(event.target.selectedIndex));
  byId("mode").addEventListener("change", (event) => chooseSide(event.target.value));
  byId("undo").addEventListener("click", () => go(undone(current) ?? current));
  byId("redo").addEventListener("click", () => go(redone(current) ?? current));
  byId("reset").addEventListener("click", () => go(newGame(current)));
  byId("reply").addEventListener("click", () => {
    go(afterEnginesMove(current));
    cellButtons[current.moves[current.ply - 1] ?? 0].focus(); // the button has gone
  });
  for (const button of document.querySelectorAll("button[data-kind]")) {
    button.addEventListener("click", () => {
      chooseEngine(button.dataset.engine);
      filterRecorded(button.dataset.kind);
      reveal(byId("recorded"));
      byId("verdict").focus();
    });
  }
}

document.querySelectorAll("[data-boards]").forEach(drawGallery);
setUpBoard();
setUpProof();
setUpControls();
setUpRecorded();
startNavigation();
