// Long lists and tables, which open a piece at a time.

import { savedState, saveState } from "./address.js";
import { element, fill } from "./dom.js";
import { countText } from "./words.js";

const MORE_AT_ONCE = 100;

// Puts the first items in `holder`, and returns the button for more. `id` is unique in the view.
export function paged(id, holder, items, draw, first) {
  const button = element("button", { type: "button", class: "more" });
  let shown = 0;
  const showUpTo = (end) => {
    const nodes = items.slice(shown, end).map((item, index) => draw(item, shown + index));
    holder.append(...nodes);
    shown += nodes.length;
    const left = items.length - shown;
    button.hidden = !left;
    fill(
      button,
      left > MORE_AT_ONCE ? `Show ${MORE_AT_ONCE} more of ${countText(left)}` : `Show ${left} more`,
    );
    return nodes;
  };
  button.onclick = () => {
    const [next] = showUpTo(shown + MORE_AT_ONCE);
    saveState(`shown ${id}`, shown);
    next.tabIndex = -1;
    (next.querySelector("a, summary, svg") ?? next).focus();
  };
  fill(holder);
  showUpTo(savedState(`shown ${id}`) ?? first);
  return button;
}

export function list(id, items, draw, first, classes = "") {
  const holder = element("div", { class: classes });
  return items.length > 0 && [holder, paged(id, holder, items, draw, first)];
}

function sorted(rows, { value }, descending) {
  const keyed = rows.map((row) => [value(row), row]);
  const known = keyed.filter(([key]) => key !== undefined);
  known.sort(([a], [b]) => (descending ? -1 : 1) * (a < b ? -1 : Number(a > b)));
  return [...known, ...keyed.filter(([key]) => key === undefined)].map(([, row]) => row);
}

// A column has a `heading`, a `value` to sort by, and may have `show` and `type`, which is a class.
// On a phone each row is a block of its own, with the headings inside it.
export function table(id, columns, rows, first = 50) {
  if (!rows.length) return false;
  const body = element("tbody");
  const foot = element("div");
  const entry = (row, { heading, value, show, type }) =>
    element(
      "td",
      { class: type, "data-heading": heading },
      show ? show(row) : String(value(row) ?? ""),
    );
  const drawRow = (row) =>
    element(
      "tr",
      {},
      columns.map((column) => entry(row, column)),
    );
  const draw = ([by, descending] = []) => {
    headings.forEach((heading, index) => {
      heading.ariaSort = index === by ? (descending ? "descending" : "ascending") : null;
    });
    fill(
      foot,
      paged(id, body, columns[by] ? sorted(rows, columns[by], descending) : rows, drawRow, first),
    );
  };
  const sortBy = (index) => {
    const [by, descending] = savedState(`order ${id}`) ?? [];
    const order = [index, by === index ? !descending : columns[index].type === "number"];
    saveState(`order ${id}`, order);
    draw(order);
  };
  const headings = columns.map(({ heading, type }, index) =>
    element(
      "th",
      { class: type, scope: "col" },
      element("button", { type: "button", onclick: () => sortBy(index) }, heading),
    ),
  );
  draw(savedState(`order ${id}`));
  const head = element("thead", {}, element("tr", {}, headings));
  return [
    element("div", { class: "panel wide" }, element("table", { class: "rows", id }, head, body)),
    foot,
  ];
}
