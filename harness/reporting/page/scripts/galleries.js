// Filling in the boards that the template names: each engine's worst mistakes and failures.

import { boardCard } from "./boards.js";
import { data } from "./data.js";

export function drawGalleries() {
  for (const gallery of document.querySelectorAll("[data-boards]")) {
    const { engine, boards, status } = gallery.dataset;
    gallery.append(
      ...boards.split(" ").map((board) => boardCard(data.engines[engine], board, status)),
    );
  }
}
