// One run, and one cell in it.

import { address } from "../script/address.js";
import {
  allTests,
  attemptsAt,
  runAt,
  statesOf,
  tests,
  timesOf,
  WHOLE_CELL,
  whyOf,
} from "../script/data.js";
import { code, dim, element, joined } from "../script/dom.js";
import { table } from "../script/lists.js";
import {
  cellLink,
  commitLink,
  keysOf,
  link,
  runLink,
  runnerLink,
  webLink,
} from "../script/names.js";
import {
  choices,
  crumbs,
  heading,
  label,
  repeatCommand,
  section,
  sign,
  terms,
} from "../script/widgets.js";
import {
  countsText,
  countText,
  durationText,
  numberText,
  STATES,
  urgency,
} from "../script/words.js";
import { versionsText } from "./machines.js";
import { attemptView } from "./test.js";

// Links to what comes before and after; `keys` is undefined where nothing does.
export const neighbours = (...steps) =>
  element(
    "nav",
    { class: "neighbours" },
    steps.map(([text, keys]) => (keys ? link(keys, text) : dim(text))),
  );

const runTerms = (run) => [
  [
    "started",
    `${run.started.replace("T", " ").replace("Z", " UTC")} `,
    webLink(run.url, "on GitHub"),
  ],
  [
    "commit",
    run.commit && commitLink(run.commit),
    run.branch && ` on ${run.branch}`,
    run.edited && " with edits",
  ],
];

export function runView(run) {
  const squares = run.squares.filter(Boolean);
  const runner = (square) => square.tries.findLast((each) => !each.superseded)?.runner;
  const beside = (step) => runAt(run.index + step) && { run: runAt(run.index + step).number };
  const columns = [
    {
      heading: "cell",
      value: (square) => square.name,
      show: (square) => link(keysOf(square), code(square.name)),
    },
    {
      heading: "result",
      value: (square) => urgency(square.state),
      show: (square) => label(square.state),
    },
    {
      heading: "tests",
      type: "long",
      value: (square) => square.counts.failed,
      show: (square) => countsText(square.counts),
    },
    {
      heading: "time",
      type: "number",
      value: (square) => square.seconds,
      show: (square) => square.seconds && durationText(square.seconds),
    },
    {
      heading: "runner",
      value: runner,
      show: (square) => runner(square) && runnerLink(runner(square)),
    },
  ];
  return {
    title: `Run ${run.number}`,
    body: [
      neighbours(["\u2190 Earlier run", beside(-1)], ["Later run \u2192", beside(1)]),
      crumbs("Run"),
      heading(`Run ${run.number}`),
      terms(...runTerms(run)),
      section(
        { title: "Cells", aside: `${squares.length}` },
        table(
          "cells",
          columns,
          squares.sort((a, b) => urgency(b.state) - urgency(a.state)),
        ),
      ),
    ],
  };
}

function tryView({ state, shard, runner, reason, url, superseded, optional }) {
  const words = [
    label(state),
    shard && `part ${shard}`,
    runner && ["on ", runnerLink(runner)],
    optional,
    superseded && "(tried again)",
  ];
  return element("div", {}, joined(words, " "), reason && `: ${reason}`, " ", webLink(url, "job"));
}

// The most urgent tests first, and then the slowest.
export function testsOf(square) {
  const states = statesOf(square);
  const times = timesOf(square);
  const ranks = states.map(urgency);
  const time = (test) => (states[test] === "passed" && times[test]) || 0;
  return allTests
    .filter((test) => states[test])
    .sort((a, b) => ranks[b] - ranks[a] || time(b) - time(a));
}

export const secondsOf = (square, test) =>
  timesOf(square)[test] ??
  (attemptsAt(square, test).reduce((sum, { seconds }) => sum + seconds, 0) || undefined);

function testTable(square) {
  const states = statesOf(square);
  const all = testsOf(square);
  const withState = (state) => all.filter((test) => states[test] === state);
  const kinds = Object.keys(STATES)
    .map((state) => [state, withState(state).length])
    .filter(([, count]) => count);
  const { status } = address();
  const columns = [
    {
      heading: "test",
      type: "long",
      value: (test) => tests[test],
      show: (test) => link(keysOf(square, test), code(tests[test])),
    },
    {
      heading: "result",
      value: (test) => urgency(states[test]),
      show: (test) => label(states[test]),
    },
    {
      heading: "time",
      type: "number",
      value: (test) => secondsOf(square, test),
      show: (test) => secondsOf(square, test) && durationText(secondsOf(square, test)),
    },
    { heading: "why", type: "long why", value: (test) => whyOf(square, test, states[test]) },
  ];
  return [
    kinds.length > 1 &&
      choices("Show", "status", [
        ["", "all"],
        ...kinds.map(([state, count]) => [state, `${countText(count)} ${STATES[state].words}`]),
      ]),
    table("tests", columns, status ? withState(status) : all),
  ];
}

export function squareView(square) {
  const { run, cell } = square;
  const beside = (step) => cell.squares[cell.squares.indexOf(square) - step];
  const tested = square.counts.passed + square.counts.failed > 0;
  const times = [
    square.seconds && durationText(square.seconds),
    square.queued && `${durationText(square.queued)} queued`,
    square.gpuSeconds && `${numberText(square.gpuSeconds / 60)} GPU minutes`,
  ];
  return {
    title: `${square.name} in run ${run.number}`,
    body: [
      neighbours(
        ["\u2190 Earlier run", beside(-1) && keysOf(beside(-1))],
        ["Later run \u2192", beside(1) && keysOf(beside(1))],
      ),
      crumbs(runLink(run), cellLink(cell.name)),
      heading(sign(square.state), code(square.name)),
      terms(
        ["result", square.tries.map(tryView)],
        ["tests", countsText(square.counts)],
        ["time", joined(times, ", ")],
        ...runTerms(run),
        ["device", tested && square.device],
        ["versions", tested && versionsText(square)],
        ["repeat", repeatCommand(cell)],
      ),
      section(
        { title: "Problems" },
        attemptsAt(square, WHOLE_CELL).map((problem) => attemptView(square, problem, "The cell")),
      ),
      section({ title: "Tests" }, testTable(square)),
    ],
  };
}
