// What each control does.

import { data } from "./data.js";
import { byId, reveal } from "./dom.js";
import { cellButtons } from "./explorer.js";
import { drawGalleries } from "./galleries.js";
import { amend, current, go, startNavigation } from "./navigation.js";
import { filterRecorded, setUpRecorded } from "./recorded.js";
import { makeSortable } from "./sorting.js";
import { afterEnginesMove, afterReadersMove, mayPlay, newGame, redone, undone } from "./state.js";

const ARROW_STEPS = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -data.columns,
  ArrowDown: data.columns,
};

function setUpBoard() {
  for (const [cell, button] of cellButtons.entries()) {
    button.dataset.cell = cell;
    button.addEventListener("click", () => {
      if (mayPlay(current, cell)) go(afterReadersMove(current, cell));
    });
    button.addEventListener("keydown", (event) => {
      if (!(event.key in ARROW_STEPS) || event.altKey || event.metaKey) return; // Alt+Left is Back
      event.preventDefault();
      cellButtons[cell + ARROW_STEPS[event.key]]?.focus();
    });
  }
  byId("board").append(...cellButtons);
}

function chooseEngine(index) {
  amend({ ...current, engine: data.engines[index], isForfeit: false });
}

// Choosing a side before any move starts a game. In mid-game it plays nothing.
function chooseSide(side) {
  const state = { ...current, side, isForfeit: false };
  amend(state.moves.length ? state : newGame(state));
}

function setUpControls() {
  byId("engine").addEventListener("change", (event) => chooseEngine(event.target.selectedIndex));
  byId("mode").addEventListener("change", (event) => chooseSide(event.target.value));
  byId("undo").addEventListener("click", () => go(undone(current)));
  byId("redo").addEventListener("click", () => go(redone(current)));
  byId("reset").addEventListener("click", () => go(newGame(current)));
  byId("reply").addEventListener("click", () => go(afterEnginesMove(current)));
  for (const button of document.querySelectorAll("button[data-kind]")) {
    button.addEventListener("click", () => {
      chooseEngine(button.dataset.engine);
      filterRecorded(button.dataset.kind);
      reveal(byId("recorded"));
    });
  }
}

document.querySelectorAll("table.sortable").forEach(makeSortable);
drawGalleries();
setUpBoard();
setUpControls();
setUpRecorded();
startNavigation();
