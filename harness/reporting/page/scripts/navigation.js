// The current state, kept in step with the address bar and the browser's history.

import { BadAddress, addressOf, isPosition, stateFrom } from "./address.js";
import { cellButtons } from "./boards.js";
import { byId, reveal } from "./dom.js";
import { drawExplorer } from "./explorer.js";
import { listRecorded } from "./recorded.js";
import { firstState } from "./state.js";

const OWN_ENTRY = "explorer"; // marks the history's entries that the page has already seen

export let current = firstState();

// A move: Back returns to the state before it.
export function go(state) {
  if (addressOf(state) !== location.hash) history.pushState(OWN_ENTRY, "", addressOf(state));
  show(state);
}

// A change of menu, which is no step in the history.
export function amend(state) {
  history.replaceState(OWN_ENTRY, "", addressOf(state));
  show(state);
}

export function startNavigation() {
  document.addEventListener("click", followLink);
  window.addEventListener("hashchange", () => openAddress(history.state !== OWN_ENTRY));
  // On the way back from another page, a browser may restore the menus after the script has run.
  window.addEventListener("pageshow", () => setTimeout(() => drawExplorer(current)));
  openAddress(true);
}

function show(state, notice = "") {
  current = state;
  byId("notice").textContent = notice;
  byId("notice").hidden = !notice;
  drawExplorer(state);
  listRecorded(state.engine);
}

function openAddress(shouldScroll) {
  const hash = location.hash;
  history.replaceState(OWN_ENTRY, "");
  try {
    show(isPosition(hash) ? stateFrom(hash) : firstState());
  } catch (error) {
    if (!(error instanceof BadAddress)) throw error;
    show(firstState(), error.message);
  }
  const target = isPosition(hash) ? byId("menus") : byId(hash.slice(1));
  if (shouldScroll && target) reveal(target);
}

// A link to a section leaves the address alone, so that it goes on naming the position.
function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (isPosition(link.hash)) {
    go(stateFrom(link.hash));
    reveal(byId("menus"));
    (byId("proof").hidden ? cellButtons[0] : byId("next")).focus({ preventScroll: true });
  } else {
    const section = byId(link.hash.slice(1));
    reveal(section);
    section.querySelector("summary, [tabindex]")?.focus({ preventScroll: true });
  }
}
