// What each control does.

import { drawGallery, lineCard } from "./boards.js";
import { data } from "./data.js";
import { byId, reveal } from "./dom.js";
import { cellButtons } from "./explorer.js";
import { amend, current, go, startNavigation } from "./navigation.js";
import { filterRecorded, setUpRecorded } from "./recorded.js";
import { afterEnginesMove, afterReadersMove, mayPlay, newGame } from "./state.js";
import { recast, redone, undone } from "./state.js";
import {} from "./tables.js";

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
  const engine = data.engines[index];
  amend(engine === current.engine ? current : recast(current, { engine }));
}

// Choosing a side before any move starts a game. In mid-game it plays nothing.
function chooseSide(side) {
  const state = recast(current, { side });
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
document.querySelector("#lines .cards")?.append(...data.lines.map(lineCard));
setUpBoard();
setUpControls();
setUpRecorded();
startNavigation();
