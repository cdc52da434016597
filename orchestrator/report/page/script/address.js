// The address says which view is shown. The browser's history also keeps each view's state.

// These keys are kept when a link leads to another view.
const STICKY_KEYS = ["cells", "range"];

export const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

const hashOf = (keys) =>
  `#${new URLSearchParams(Object.entries(keys).filter(([, value]) => value !== undefined && value !== ""))}`;

let stickyKeys = {};

// Called before a view is drawn.
export function readAddress() {
  const keys = address();
  stickyKeys = Object.fromEntries(STICKY_KEYS.map((key) => [key, keys[key]]));
  return keys;
}

export const hrefTo = (keys) => hashOf({ ...keys, ...stickyKeys, ...keys });

// The same view, with some keys changed.
export const hrefWith = (keys) => hashOf({ ...address(), at: undefined, ...keys });

// State that Back restores, such as how far a list was opened.
export const savedState = (key) => history.state?.[key];
export const saveState = (key, value) =>
  history.replaceState({ ...history.state, [key]: value }, "");
