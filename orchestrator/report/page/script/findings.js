// The report's sections: findings in words, and tables.

import { savedState, saveState } from "./address.js";
import { seriesPlot } from "./charts.js";
import { cellNamed, cells, data, runAt, squareAt, statesOf, tests } from "./data.js";
import { code, dim, element, joined } from "./dom.js";
import { list, table } from "./lists.js";
import {
  cellLink,
  commitLink,
  keysOf,
  link,
  runnerLink,
  testLink,
  webLink,
  withRunLink,
} from "./names.js";
import { copyable, label, note, repeatCommand, section, terms } from "./widgets.js";
import { durationText, hasFailure, numberText, plural, STATES, shareText } from "./words.js";

const FINDINGS_OPEN = 3;

export const cellsOf = (finding) =>
  finding.cells ?? (finding.link ? [cells[finding.link.cell].name] : []);
const squareOf = (finding) =>
  finding.link && squareAt(runAt(finding.link.run), cells[finding.link.cell]);

export const isAbout = (finding, test) =>
  finding.link?.test === test ||
  finding.tests?.includes(test) ||
  finding.tests?.includes(tests[test]);

function factView({ label: name, text }) {
  if (name === "bisect") return copyable(text, "command");
  const [, commit, subject] = (name === "commits" && text.match(/^([0-9a-f]{9})( .*)/s)) || [];
  const [, before, runner] = (name === "where" && text.match(/^(only on the runner )(.*)/s)) || [];
  return element(
    "div",
    {},
    commit
      ? [commitLink(commit), subject]
      : runner
        ? [before, runnerLink(runner)]
        : withRunLink(text),
  );
}

// A test that failed leads to its failure, and any other to its history.
function findingTest(finding, test) {
  const run = runAt(finding.link.run);
  const squares = cellsOf(finding).map((name) => squareAt(run, cellNamed(name)));
  const square = squares.find((each) => each && hasFailure(statesOf(each)[test]));
  return element(
    "div",
    {},
    square ? link(keysOf(square, test), code(tests[test])) : testLink(tests[test]),
  );
}

function findingView(id, finding, open) {
  const { cell, test, metric } = finding.link;
  const series = metric && data.series.find((each) => each.cell === cell && each.metric === metric);
  const square = squareOf(finding);
  const failed = square && statesOf(square)[test] === "failed";
  const labels = [...new Set(finding.facts.map((fact) => fact.label))];
  const ontoggle = ({ target }) =>
    target.isConnected && target.open !== (savedState(id) ?? open) && saveState(id, target.open);
  return element(
    "details",
    { class: "finding panel", open: savedState(id) ?? open, ontoggle },
    element("summary", {}, code(finding.title), dim(finding.extent)),
    terms(
      ["tests", list(id, finding.tests, (each) => findingTest(finding, each), 4)],
      ["cells", !series && joined(cellsOf(finding).map(cellLink), ", ")],
      ...labels.map((name) => [
        name,
        finding.facts.filter((fact) => fact.label === name).map(factView),
      ]),
      ["repeat", failed && repeatCommand(cells[cell], test)],
    ),
    finding.log && copyable(finding.log, "log"),
    series
      ? seriesPlot(series)
      : failed && element("p", {}, link(keysOf(square, test), "Open this failure")),
  );
}

const LINKS = {
  test: testLink,
  tests: testLink,
  cell: cellLink,
  cells: cellLink,
  runner: runnerLink,
};
const NUMBERS = { number: numberText, seconds: durationText, share: shareText };

function entryView({ key, heading, type }, row) {
  const value = row[key];
  if (value === undefined) return "";
  if (NUMBERS[type]) return NUMBERS[type](value);
  if (key === "url") return webLink(value, "open");
  if (key === "suite") return link({ view: "tests", suite: value }, code(value));
  if ((key === "verdict" || key === "state") && Object.hasOwn(STATES, value))
    return squareOf(row) ? link(keysOf(squareOf(row)), label(value)) : label(value);
  if ((key === "date" || key === "last") && squareOf(row))
    return link(keysOf(squareOf(row), row.link.test), value);
  const show = LINKS[heading === "cell" ? heading : key] ?? (type === "name" ? code : String);
  return joined(
    [value].flat().map((each) => show(each)),
    ", ",
  );
}

function sectionTable({ key, columns }, rows, first) {
  const typeOf = (column) =>
    NUMBERS[column.type]
      ? "number"
      : ["test", "tests", "cells", "reason"].includes(column.key)
        ? "long"
        : "";
  return table(
    `${key}-table`,
    columns.map((column) => ({
      heading: column.heading,
      type: typeOf(column),
      value: (row) => row[column.key],
      show: (row) => entryView(column, row),
    })),
    rows,
    first,
  );
}

// A flaky test's numbers, for these cells alone.
function flakesOnCells(finding, names) {
  const parts = finding["by-cell"]?.filter(({ cell }) => names.includes(cell));
  if (!parts) return finding;
  const sum = (key) => parts.reduce((total, part) => total + part[key], 0);
  const [flakes, runs] = [sum("flakes"), sum("runs")];
  return {
    ...finding,
    flakes,
    runs,
    rate: flakes / runs,
    "wasted-seconds": sum("wasted-seconds"),
    cells: parts.map(({ cell }) => cell),
  };
}

// Failures count as they do in the headline, once for each test on each cell.
export function sizeText({ key, count }, findings) {
  const failures = findings.reduce((sum, finding) => sum + finding.count, 0);
  if (
    ["new-failures", "known-flaky", "still-failing", "fixed"].includes(key) &&
    findings.length === count
  )
    return failures > count
      ? `${numberText(failures)}, from ${plural(count, "cause")}`
      : numberText(count);
  return findings.length < count ? `${findings.length} of ${numberText(count)}` : numberText(count);
}

// Only the findings that are on the `chosen` cells, and that `fit`.
export function sectionViews(
  sections,
  { chosen, fits = () => true, open = FINDINGS_OPEN, first = 15 } = {},
) {
  const names = chosen?.map((cell) => cell.name);
  const isOn = (finding) =>
    !names || !cellsOf(finding).length || cellsOf(finding).some((name) => names.includes(name));
  return sections.map((each) => {
    const findings = each.findings.filter((finding) => isOn(finding) && fits(finding));
    const draw = (finding, index) => findingView(`${each.key} ${index}`, finding, index < open);
    const left = each.count - each.findings.length;
    return (
      findings.length > 0 &&
      section(
        { id: each.key, title: each.title, aside: sizeText(each, findings), tone: each.tone },
        each.columns
          ? sectionTable(
              each,
              names ? findings.map((finding) => flakesOnCells(finding, names)) : findings,
              first,
            )
          : list(each.key, findings, draw, first),
        left > 0 &&
          note(`The page has no room for ${numberText(left)} more. The JSON has them all.`),
      )
    );
  });
}

export const urgentSections = data.sections.filter(({ tone }) => tone !== "plain");
export const plainSections = data.sections.filter(({ tone }) => tone === "plain");
