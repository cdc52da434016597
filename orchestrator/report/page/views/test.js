// One test: everywhere, and on one cell in one run.

import { seriesPlots, timePlot } from "../script/charts.js";
import {
  attemptsAt,
  data,
  historyOf,
  latestOf,
  latestTime,
  logs,
  runs,
  statesOf,
  tests,
  whyOf,
} from "../script/data.js";
import { code, dim, element } from "../script/dom.js";
import { cellMenu, chosenCells, filterBar, rangeMenu, shownRuns } from "../script/filters.js";
import { isAbout, sectionViews, urgentSections } from "../script/findings.js";
import { grid } from "../script/grid.js";
import { table } from "../script/lists.js";
import {
  cellLink,
  commitLink,
  groupLink,
  keysOf,
  link,
  runLink,
  webLink,
} from "../script/names.js";
import {
  copyable,
  crumbs,
  heading,
  label,
  note,
  repeatCommand,
  section,
  sign,
  terms,
} from "../script/widgets.js";
import { durationText, hasFailure, urgency } from "../script/words.js";
import { neighbours, secondsOf, testsOf } from "./run.js";

// A later run of a cell on this machine replaces the files of the one before.
function wholeLog(square, path) {
  const artifacts = square.run.url && webLink(`${square.run.url}#artifacts`, "the run's artifacts");
  if (path?.startsWith("/") && square === square.cell.squares[0])
    return [
      "The whole log is ",
      element(
        "a",
        { href: `file://${path.split("/").map(encodeURIComponent).join("/")}` },
        code(path),
      ),
      ".",
    ];
  return [
    "The whole log is ",
    path && [code(path), " "],
    "in ",
    artifacts || "the run's results",
    ".",
  ];
}

function logView(square, number) {
  const log = logs.get(number);
  if (!log)
    return note("This log was left out, as it is old or the page is full. ", wholeLog(square));
  return [
    copyable(log.text, "log"),
    log.text.includes(" bytes left out ...]") && note(wholeLog(square, log.path)),
  ];
}

export const attemptView = (square, { outcome, seconds, message, log }, name) =>
  element(
    "div",
    { class: `attempt panel ${outcome === "passed" ? "good" : "bad"}` },
    element("b", {}, `${name}: ${outcome}`),
    seconds && dim(` in ${durationText(seconds)}`),
    message && element("p", {}, code(message)),
    log && logView(square, log),
  );

const metricsOf = (test, chosen) =>
  data.series.filter(
    (series) => series.test === test && chosen.some((cell) => cell.index === series.cell),
  );

export function resultView(square, test) {
  const { run, cell } = square;
  const states = statesOf(square);
  const state = states[test];
  const attempts = attemptsAt(square, test);
  const others = hasFailure(state)
    ? testsOf(square).filter((each) => hasFailure(states[each]))
    : [];
  const beside = (step) =>
    others[others.indexOf(test) + step] && keysOf(square, others[others.indexOf(test) + step]);
  const place = runs.indexOf(run);
  const around = runs.slice(Math.max(Math.min(place - 20, runs.length - 30), 0)).slice(0, 30);
  const seconds = secondsOf(square, test);
  return {
    title: `${tests[test]} on ${square.name}`,
    body: [
      others.length > 1 &&
        neighbours(
          ["\u2190 Previous", beside(-1)],
          [`${others.indexOf(test) + 1} of ${others.length}`],
          ["Next \u2192", beside(1)],
        ),
      crumbs(runLink(run), link(keysOf(square), code(square.name))),
      heading(state && sign(state), code(tests[test])),
      terms(
        [
          "result",
          state ? label(state) : "The cell did not have this test in this run.",
          dim(" \u00b7 "),
          link({ test: tests[test] }, "See it on every cell"),
        ],
        ["why", state === "skipped" && whyOf(square, test, state)],
        ["time", seconds && durationText(seconds)],
        ["commit", run.commit && commitLink(run.commit)],
        ["repeat", repeatCommand(cell, test)],
      ),
      section(
        { id: "attempts", title: "Attempts" },
        attempts.map((attempt, index) => attemptView(square, attempt, `Attempt ${index + 1}`)),
        hasFailure(state) &&
          !attempts.length &&
          note("This page has no room for them. ", wholeLog(square)),
      ),
      section({ title: "On this cell" }, grid([cell], around, { test, current: square })),
      section({ title: "Benchmarks" }, seriesPlots("series", metricsOf(test, [cell]))),
    ],
  };
}

function latestTable(test, chosen) {
  const rows = chosen.flatMap((cell) => {
    const [square, state] = [...historyOf(cell, test)].find(([, each]) => each) ?? [];
    return square ? { cell, square, state, seconds: latestTime(cell, test) } : [];
  });
  const why = ({ cell, square, state }) =>
    whyOf(square, test, state) || (state === "skipped" && latestOf(cell).reasons[test]) || "";
  const [worst] = rows.sort((a, b) => urgency(b.state) - urgency(a.state));
  const columns = [
    { heading: "cell", value: ({ cell }) => cell.name, show: ({ cell }) => cellLink(cell.name) },
    {
      heading: "result",
      value: ({ state }) => urgency(state),
      show: ({ square, state }) => link(keysOf(square, test), label(state)),
    },
    {
      heading: "in",
      value: ({ square }) => square.run.number,
      show: ({ square }) => runLink(square.run),
    },
    {
      heading: "time",
      type: "number",
      value: ({ seconds }) => seconds,
      show: ({ seconds }) => seconds && durationText(seconds),
    },
    { heading: "why", type: "long why", value: why },
  ];
  return { worst, view: table("latest", columns, rows) };
}

export function testView(test) {
  const chosen = chosenCells();
  const { worst, view } = latestTable(test, chosen);
  const times = chosen.map((cell) => timePlot(cell, test)).filter(Boolean);
  return {
    title: tests[test],
    tab: "tests",
    body: [
      crumbs(link({ view: "tests" }, "Tests"), groupLink(test)),
      heading(code(tests[test])),
      terms(["repeat", worst && repeatCommand(worst.cell, test)]),
      section(
        { id: "matrix", title: "In every run", aside: filterBar(cellMenu(), rangeMenu()) },
        grid(chosen, shownRuns(), { test }),
      ),
      section({ title: "Latest results" }, view),
      sectionViews(urgentSections, { chosen, fits: (finding) => isAbout(finding, test), open: 0 }),
      section(
        { title: "Benchmarks" },
        seriesPlots("series", metricsOf(test, chosen), shownRuns()[0].index),
      ),
      section({ title: "Time" }, times.length > 0 && element("div", { class: "plots" }, times)),
    ],
  };
}
