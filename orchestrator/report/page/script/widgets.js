// The small parts that views are made of.

import { address, hrefWith } from "./address.js";
import { tests } from "./data.js";
import { dim, element, joined } from "./dom.js";
import { STATES, shellWord } from "./words.js";

export const sign = (state) =>
  element("span", { class: `square ${state}`, "aria-hidden": true }, STATES[state].sign);
export const label = (state) =>
  element("span", { class: "label" }, sign(state), STATES[state].words);

export const heading = (...children) => element("h1", {}, children);
export const crumbs = (...steps) => element("p", { class: "crumbs" }, joined(steps, " / "));
export const note = (...children) => element("p", { class: "note" }, children);

// An empty section is left out.
export const section = ({ id, title, aside, tone }, ...children) =>
  children.flat(Infinity).some(Boolean) &&
  element(
    "section",
    { id, class: tone },
    element("h2", {}, title, aside && element("small", {}, aside)),
    children,
  );

// `rows` are a term and its description, without which it is left out.
export const terms = (...rows) =>
  element(
    "dl",
    {},
    rows
      .filter((row) => row?.[0] && row.slice(1).flat(Infinity).some(Boolean))
      .map(([term, ...description]) => [element("dt", {}, term), element("dd", {}, description)]),
  );

// Links that set one key of the address. The first choice is the default.
export function choices(name, key, options, chosen = address()[key] ?? options[0][0]) {
  const choice = ([value, text]) =>
    element(
      "a",
      {
        href: hrefWith({ [key]: value }),
        id: `${key}-${value}`,
        "aria-current": value === chosen,
        "data-stay": true,
      },
      text,
    );
  return element("nav", { class: "choices", "aria-label": name }, dim(name), options.map(choice));
}

// The clipboard is not there for a page that came over plain HTTP, where a selection still works.
async function copy(button, source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    getSelection().selectAllChildren(source);
    document.execCommand("copy");
  }
  button.textContent = "Copied";
  setTimeout(() => {
    button.textContent = "Copy";
  }, 1500);
}

// `kind` is "log" or "command".
export function copyable(text, kind) {
  const source = element("pre", { tabindex: kind === "log" && 0 }, text);
  const button = element(
    "button",
    {
      type: "button",
      title: `Copy the ${kind}`,
      "aria-live": "polite",
      onclick: () => copy(button, source),
    },
    "Copy",
  );
  return element("div", { class: `copyable ${kind}` }, source, button);
}

// Results that another tool made have no command.
export const repeatCommand = (cell, test) =>
  cell.command &&
  copyable(test ? `${cell.command} --tests ${shellWord(tests[test])}` : cell.command, "command");
