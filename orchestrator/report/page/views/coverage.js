// Groups of tests by the values of a matrix axis, as topics/coverage.c counts them.

import { allTests, cells, data, lastRun, runAt, tests } from "../script/data.js";
import { code, dim, element, joined } from "../script/dom.js";
import { matrixAxes } from "../script/filters.js";
import { table } from "../script/lists.js";
import { cellLink, link, runLink, testLink } from "../script/names.js";
import { choices, heading, note, section } from "../script/widgets.js";
import { countsText, countText, plural, STATES } from "../script/words.js";
import { latestAcross, runsNowhere } from "./tests.js";

const BY_CELL = "(cell)";
const BAR_ORDER = ["passed", "flaky", "failed", "quarantined", "skipped", "not-run"];
const NO_REASON = "(no reason given)";

// The cells that have each value, and the keys of the address that lists their tests.
function slicesBy(axis, current) {
  const slices = new Map();
  for (const cell of current) {
    const value = axis === BY_CELL ? cell.name : (cell.matrix[axis] ?? "(none)");
    const keys =
      axis === BY_CELL ? { on: value } : { cells: axis in cell.matrix ? `${axis}=${value}` : "" };
    if (!slices.has(value)) slices.set(value, { value, keys, cells: [] });
    slices.get(value).cells.push(cell);
  }
  return [...slices.values()].sort((a, b) => (a.value < b.value ? -1 : 1));
}

function countGroups(slices, listed) {
  const groups = data.groups.map((name) => ({ name, count: 0, on: slices.map(() => ({})) }));
  const skips = [];
  for (const { test } of listed) groups[data.groupOf[test]].count++;
  slices.forEach((slice, index) => {
    const reasons = new Map();
    for (const { test } of listed) {
      const {
        state,
        reasons: [reason = NO_REASON],
      } = latestAcross(slice.cells, test);
      const counts = groups[data.groupOf[test]].on[index];
      if (state) counts[state] = (counts[state] ?? 0) + 1;
      if (state === "skipped") reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
    }
    for (const [reason, count] of reasons) skips.push({ slice, reason, count });
  });
  return [groups.filter(({ count }) => count), skips.sort((a, b) => b.count - a.count)];
}

const working = (counts) => (counts.passed ?? 0) + (counts.flaky ?? 0);

function coverageEntry(group, slice, counts) {
  const states = Object.keys(STATES).filter((state) => counts[state]);
  if (!states.length) return dim("none");
  const bar = element(
    "span",
    { class: "bar" },
    states
      .toSorted((a, b) => BAR_ORDER.indexOf(a) - BAR_ORDER.indexOf(b))
      .map((state) => element("i", { class: state, style: `flex: ${counts[state]}` })),
  );
  const failed = (counts.failed ?? 0) + (counts.quarantined ?? 0);
  const total = states.reduce((sum, state) => sum + counts[state], 0);
  const node = link(
    { view: "tests", group: group.name, ...slice.keys },
    `${countText(working(counts))} of ${countText(total)}`,
    failed && element("b", {}, ` ${STATES.failed.sign}${failed}`),
    bar,
  );
  return Object.assign(node, {
    className: "covered",
    title: countsText(counts),
    ariaLabel: countsText(counts),
  });
}

export function coverageView({ by }) {
  const current = cells.filter((cell) => cell.marks !== undefined);
  const axes = [...matrixAxes()]
    .filter(([key, values]) => values.size > 1 || key === data.head.axis)
    .map(([key]) => key);
  const axis = [by, data.head.axis, ...axes, BY_CELL].find(
    (key) => key === BY_CELL || axes.includes(key),
  );
  const slices = slicesBy(axis, current);
  const listed = allTests.map((test) => latestAcross(current, test)).filter(({ state }) => state);
  const nowhere = listed.filter(runsNowhere);
  const [groups, skips] = countGroups(slices, listed);
  const earlier = current.filter((cell) => cell.from !== lastRun.index && runAt(cell.from));
  const skipKeys = ({ slice, reason }) => ({
    view: "tests",
    status: "skipped",
    reason: reason === NO_REASON ? "" : reason,
    ...slice.keys,
  });
  return {
    title: "Coverage",
    tab: "coverage",
    body: [
      heading("Coverage"),
      element(
        "p",
        { class: "dim" },
        `How many tests of each group pass. ${plural(listed.length, "test")} on ${plural(current.length, "cell")}, with ${countText(nowhere.length)} running nowhere.`,
      ),
      choices("By", "by", [...axes.map((key) => [key, key]), [BY_CELL, "cell"]], axis),
      table(
        "groups",
        [
          {
            heading: "group",
            type: "long",
            value: ({ name }) => name,
            show: ({ name }) => link({ view: "tests", group: name }, code(name)),
          },
          ...slices.map((slice, index) => ({
            heading: slice.value,
            type: "slice",
            value: ({ on, count }) => working(on[index]) / count,
            show: (group) => coverageEntry(group, slice, group.on[index]),
          })),
        ],
        groups,
        40,
      ),
      earlier.length > 0 &&
        note(
          "These cells have results from earlier runs: ",
          joined(
            earlier.map((cell) => [cellLink(cell.name), " from ", runLink(runAt(cell.from))]),
            "; ",
          ),
          ".",
        ),
      section(
        { id: "nowhere", title: "Tests that run nowhere", aside: countText(nowhere.length) },
        table(
          "nowhere-table",
          [
            {
              heading: "test",
              type: "long",
              value: ({ test }) => tests[test],
              show: ({ test }) => testLink(tests[test]),
            },
            { heading: "why", type: "long why", value: ({ reasons }) => [...reasons].join("; ") },
          ],
          nowhere,
          15,
        ),
      ),
      section(
        { id: "skips", title: "Reasons for skips", aside: countText(skips.length) },
        table(
          "skips-table",
          [
            {
              heading: "why",
              type: "long",
              value: ({ reason }) => reason,
              show: (row) => link(skipKeys(row), row.reason),
            },
            {
              heading: "on",
              value: ({ slice }) => slice.value,
              show: ({ slice }) => code(slice.value),
            },
            { heading: "tests", type: "number", value: ({ count }) => count },
          ],
          skips,
          15,
        ),
      ),
    ],
  };
}
