// Building the page's elements. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A label may break only between its pieces, so never inside a number.
export function labelElement(engine) {
  const pieces = engine.pieces.flatMap((text) => [
    element("span", { className: "piece" }, text),
    element("wbr"),
  ]);
  return element("span", { className: "label", title: engine.label }, ...pieces);
}

// Unfold whatever hides an element, and bring it into view.
export function reveal(node) {
  for (let fold = node.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  node.scrollIntoView();
}
