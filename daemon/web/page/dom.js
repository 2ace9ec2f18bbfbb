export const byId = (id) => document.getElementById(id);

// Strings become text nodes, so nothing that a user typed is ever read as markup.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Leaving equal content alone keeps the user's selection, and screen readers quiet.
export function fill(parent, ...children) {
  const fresh = parent.cloneNode();
  fresh.append(...children);
  if (!fresh.isEqualNode(parent)) parent.replaceChildren(...fresh.childNodes);
}

// Lays a node over the picture, given fractions of it.
export function place(node, { x, y, w, h }) {
  const percent = (fraction) => `${100 * fraction}%`;
  Object.assign(node.style, { left: percent(x), top: percent(y), width: percent(w), height: percent(h) });
}

export function showText(node, text) {
  node.hidden = !text;
  fill(node, text);
}
