// All tests with their latest states, the slowest first.

import { hrefWith } from "../script/address.js";
import { allTests, data, latestOf, latestTime, tests } from "../script/data.js";
import { code, element, joined } from "../script/dom.js";
import { cellMenu, chosenCells, filterBar } from "../script/filters.js";
import { table } from "../script/lists.js";
import { link, testLink } from "../script/names.js";
import { choices, crumbs, heading, note, sign } from "../script/widgets.js";
import { countsText, countText, durationText, plural, STATES, urgency } from "../script/words.js";

// One test over these cells. Its `state` is that of coverage: a pass anywhere outweighs a skip.
export function latestAcross(chosen, test) {
  const row = { test, counts: {}, reasons: new Set(), state: undefined };
  for (const cell of chosen) {
    const { states, reasons } = latestOf(cell);
    const state = states[test];
    if (!state) continue;
    row.counts[state] = (row.counts[state] ?? 0) + 1;
    if (reasons[test]) row.reasons.add(reasons[test]);
    if (state !== row.state && urgency(state) > urgency(row.state)) row.state = state;
  }
  return row;
}

export const runsNowhere = ({ state }) => state === "skipped" || state === "not-run";

export function latestTestsTable(id, rows, chosen, first) {
  for (const row of rows)
    row.seconds = Math.max(...chosen.map((cell) => latestTime(cell, row.test) ?? 0)) || undefined;
  const columns = [
    {
      heading: "test",
      type: "long",
      value: ({ test }) => tests[test],
      show: ({ test }) => testLink(tests[test]),
    },
    {
      heading: "on the cells",
      value: ({ state }) => urgency(state),
      show: ({ state, counts }) =>
        state ? element("span", { class: "label" }, sign(state), countsText(counts)) : "gone",
    },
    {
      heading: "longest time",
      type: "number",
      value: ({ seconds }) => seconds,
      show: ({ seconds }) => seconds && durationText(seconds),
    },
    { heading: "why skipped", type: "long why", value: ({ reasons }) => [...reasons].join("; ") },
  ];
  const used = [true, true, rows.some((row) => row.seconds), rows.some((row) => row.reasons.size)];
  return table(
    id,
    columns.filter((_, index) => used[index]),
    rows.sort((a, b) => (b.seconds ?? 0) - (a.seconds ?? 0)),
    first,
  );
}

export function testsView({ group, suite, reason, on, status }) {
  const chosen = chosenCells().filter((cell) => !on || cell.name === on);
  const all = allTests
    .filter(
      (test) =>
        (!group || data.groups[data.groupOf[test]] === group) &&
        (!suite || `${tests[test]}::`.startsWith(`${suite}::`)),
    )
    .map((test) => latestAcross(chosen, test))
    .filter((row) => row.state && (!reason || row.reasons.has(reason)));
  const having = (state) =>
    all.filter((row) => (state === "nowhere" ? runsNowhere(row) : row.counts[state]));
  const kinds = [...Object.keys(STATES), "nowhere"]
    .map((state) => [state, having(state).length])
    .filter(([, count]) => count);
  const rows = status ? having(status) : all;
  const limits = Object.entries({ group, suite, reason, on })
    .filter(([, value]) => value)
    .map(([key, value]) => [
      code(value),
      " ",
      element("a", { href: hrefWith({ [key]: "" }), "aria-label": `Not only ${value}` }, "\u00d7"),
    ]);
  return {
    title: "Tests",
    tab: "tests",
    body: [
      limits.length > 0 && crumbs(link({ view: "tests" }, "Tests"), joined(limits, ", ")),
      heading(plural(rows.length, "test"), filterBar(cellMenu())),
      element(
        "p",
        { class: "dim" },
        "Each cell's latest result, with the slowest test first. ",
        link({ view: "cost", at: "tests" }, "The most expensive"),
      ),
      choices("Show", "status", [
        ["", "all"],
        ...kinds.map(([state, count]) => [
          state,
          `${countText(count)} ${STATES[state]?.words ?? "run nowhere"}`,
        ]),
      ]),
      latestTestsTable("tests", rows, chosen) || note("No test matches."),
    ],
  };
}
