// The one way in which anything gets into the document.

export const byId = (id) => document.getElementById(id);

// Strings become text, never markup. Children that are false, empty or absent are dropped.
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  return node;
}

export const element = (tag, attributes = {}, ...children) =>
  fill(setAttributes(document.createElement(tag), attributes), children);

export const shape = (tag, attributes = {}, ...children) =>
  fill(
    setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes),
    children,
  );

export const dim = (...children) => element("span", { class: "dim" }, children);
export const code = (...children) => element("code", {}, children);

export const joined = (items, separator) =>
  items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));
