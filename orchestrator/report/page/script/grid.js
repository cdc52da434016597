// Cells by runs, for whole cells or for one test.

import { hrefTo } from "./address.js";
import { historyOf, squareAt } from "./data.js";
import { element, fill } from "./dom.js";
import { cellLink, dateOf, keysOf, shortDateOf } from "./names.js";
import { label, note } from "./widgets.js";
import { countsText, STATES } from "./words.js";

// What a dot in a square's corner says.
const DOTS = {
  flakes: {
    words: "with flaky tests",
    has: (square) => square.state === "passed" && square.counts.flaky,
  },
  retried: {
    words: "after a machine's fault",
    has: (square) => square.tries.some((each) => each.superseded && each.state === "machine"),
  },
};

// A year has thousands of squares, so a column of the table is a block of runs, and all but the
// newest few are drawn only when they come into view.
const RUNS_OF_A_BLOCK = 15;
const BLOCKS_AT_ONCE = 4;

// For each run, what the cell's square shows; undefined where it has none.
function rowOf(cell, shown, test) {
  const states = test && historyOf(cell, test);
  const places = shown.map((run) => {
    const square = squareAt(run, cell);
    const state = square && (test ? states.get(square) : square.state);
    return state
      ? {
          square,
          state,
          dots: test ? [] : Object.keys(DOTS).filter((dot) => DOTS[dot].has(square)),
        }
      : undefined;
  });
  return { cell, places };
}

function squareLink({ square, state, dots, stop }, { test, current }) {
  const words = [STATES[state].words, ...dots.map((dot) => DOTS[dot].words)].join(", ");
  const counts = test ? "" : ` (${countsText(square.counts)})`;
  const title = `${square.name}, run ${square.run.number}, ${dateOf(square.run)}: ${words}${counts}`;
  return element(
    "a",
    {
      class: ["square", state, ...dots].join(" "),
      href: hrefTo(keysOf(square, test)),
      title,
      "aria-label": title,
      "aria-current": square === current,
      tabindex: stop ? 0 : -1,
    },
    STATES[state].sign,
  );
}

// Each block has a `draw`, which does nothing the second time.
function blocksOf(rows, shown, options) {
  const dated = (index) => (shown.length - index) % 7 === 3 || (shown.length < 3 && !index);
  const date = (index) =>
    element(
      "span",
      {},
      dated(index) &&
        element(
          "a",
          { href: hrefTo({ run: shown[index].number }), tabindex: -1 },
          shortDateOf(shown[index]),
        ),
    );
  const blocks = [];
  for (let end = shown.length; end > 0; end -= RUNS_OF_A_BLOCK) {
    const indexes = [...shown.keys()].slice(Math.max(end - RUNS_OF_A_BLOCK, 0), end);
    const dates = element("div", { style: `--runs: ${indexes.length}` });
    const entries = rows.map(() => element("td"));
    const draw = () => {
      if (dates.firstChild) return;
      fill(dates, indexes.map(date));
      rows.forEach(({ places }, row) => {
        for (const place of indexes.map((index) => places[index])) {
          if (place) place.node = squareLink(place, options);
          entries[row].append(place?.node ?? element("span", { class: "square" }));
        }
      });
    };
    blocks.unshift({ indexes, dates, entries, draw });
  }
  return blocks;
}

function drawWhenSeen(blocks, rows, scroller) {
  const observer = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes)
        if (isIntersecting) blocks.find(({ dates }) => dates === target).draw();
    },
    { root: scroller, rootMargin: "0px 200px" },
  );
  blocks.forEach((block, index) => {
    const hasStop = rows.some(({ places }) => block.indexes.some((run) => places[run]?.stop));
    if (hasStop || index >= blocks.length - BLOCKS_AT_ONCE) block.draw();
    else observer.observe(block.dates);
  });
}

// Tab stops once in a row, and the arrows do the rest.
function moveInGrid(event, rows, blocks) {
  const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[
    event.key
  ];
  if (!move || event.altKey || !event.target.matches(".square")) return;
  event.preventDefault();
  let row = event.target.closest("tr").sectionRowIndex;
  let run = rows[row].places.findIndex((place) => place?.node === event.target);
  do {
    row += move[0];
    run += move[1];
    if (!(run in (rows[row]?.places ?? []))) return;
  } while (!rows[row].places[run]);
  blocks.find(({ indexes }) => indexes.includes(run)).draw();
  rows[row].places[run].node.focus();
}

function latestText({ places }) {
  const { counts, state } = places.at(-1)?.square ?? {};
  return counts && (counts.passed + counts.failed ? countsText(counts) : STATES[state].words);
}

function legend(rows) {
  const used = new Set(
    rows.flatMap(({ places }) =>
      places.flatMap((place) => (place ? [place.state, ...place.dots] : [])),
    ),
  );
  const dotLabel = (dot) =>
    element(
      "span",
      { class: "label" },
      element("span", { class: `square passed ${dot}` }),
      DOTS[dot].words,
    );
  return element(
    "p",
    { class: "legend" },
    Object.keys(STATES)
      .filter((state) => used.has(state))
      .map(label),
    Object.keys(DOTS)
      .filter((dot) => used.has(dot))
      .map(dotLabel),
  );
}

// The options are a `test` to show, and the `current` square to mark.
export function grid(chosen, shown, options = {}) {
  const rows = chosen
    .map((cell) => rowOf(cell, shown, options.test))
    .filter(({ places }) => places.some(Boolean));
  if (!rows.length) return note("No cell has a result in these runs.");
  for (const { places } of rows)
    (
      places.find((place) => place && place.square === options.current) ?? places.findLast(Boolean)
    ).stop = true;
  const blocks = blocksOf(rows, shown, options);
  const head = element(
    "tr",
    {},
    element("td"),
    blocks.map(({ dates }) => element("th", {}, dates)),
  );
  const drawRow = (row, index) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, element("div", {}, cellLink(row.cell.name))),
      blocks.map(({ entries }) => entries[index]),
      element("td", { class: "latest" }, !options.test && latestText(row)),
    );
  const scroller = element(
    "div",
    { class: "scroller" },
    element(
      "table",
      {
        class: shown.length > 30 ? "grid" : "grid few",
        onkeydown: (event) => moveInGrid(event, rows, blocks),
      },
      element("thead", {}, head),
      element("tbody", {}, rows.map(drawRow)),
    ),
  );
  drawWhenSeen(blocks, rows, scroller);
  return element("div", { class: "panel" }, scroller, legend(rows));
}
