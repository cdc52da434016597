// Everything that has all the words.

import { seriesPlots } from "../script/charts.js";
import { allTests, cells, data, logs, messages, runners, runs, tests } from "../script/data.js";
import { code, element, joined } from "../script/dom.js";
import { sectionViews, urgentSections } from "../script/findings.js";
import { table } from "../script/lists.js";
import { cellLink, keysOf, link, runLink, runnerLink } from "../script/names.js";
import { heading, note, section } from "../script/widgets.js";
import { countText } from "../script/words.js";
import { latestAcross, latestTestsTable } from "./tests.js";

const FIRST_FOUND = 15;
const FIRST_PLOTS = 3;

function matcher(query) {
  const escaped = (word) => word.replace(/[^\w]/g, (sign) => (sign > "~" ? sign : `\\${sign}`));
  const words = query
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => new RegExp(escaped(word), "i"));
  return (text) => words.every((word) => word.test(text));
}

// Each test in each square that has the words in a message or a log, the newest first.
function failuresWith(matches) {
  const numbers = (map, text) =>
    new Set([...map].filter(([, value]) => matches(text(value))).map(([number]) => number));
  const [saying, logging] = [numbers(messages, String), numbers(logs, ({ text }) => text)];
  const found = [];
  for (const square of data.runs.flatMap((run) => run.squares)) {
    for (const [test, , , message, log] of square?.rows ?? []) {
      const again = found.at(-1)?.square === square && found.at(-1).test === test;
      if (!again && (saying.has(message) || logging.has(log)))
        found.push({ square, test, message: messages.get(message) });
    }
  }
  return found;
}

function failureTable(failures) {
  const name = ({ test }) => tests[test] || "(the cell itself)";
  return table(
    "failures",
    [
      {
        heading: "test",
        type: "long",
        value: name,
        show: (row) => link(keysOf(row.square, row.test), code(name(row))),
      },
      {
        heading: "cell",
        value: ({ square }) => square.name,
        show: ({ square }) => cellLink(square.cell.name),
      },
      {
        heading: "in",
        value: ({ square }) => square.run.number,
        show: ({ square }) => runLink(square.run),
      },
      { heading: "message", type: "long why", value: ({ message }) => message },
    ],
    failures,
    FIRST_FOUND,
  );
}

export function searchView(query) {
  const matches = matcher(query);
  const rows = allTests
    .filter((test) => matches(tests[test]))
    .map((test) => latestAcross(cells, test));
  const failures = failuresWith(matches);
  const series = data.series.filter((each) =>
    matches(`${tests[each.test]} ${each.name} ${cells[each.cell].name}`),
  );
  const names = [
    [
      "Cells",
      cells
        .filter((cell) => matches(`${cell.name} ${Object.values(cell.matrix)}`))
        .map((cell) => cellLink(cell.name)),
    ],
    ["Runners", [...runners].filter(matches).slice(0, 100).map(runnerLink)],
    [
      "Runs",
      runs
        .filter(
          (run) =>
            query.length > 3 && matches(`${run.commit} ${run.id} ${run.started.slice(0, 10)}`),
        )
        .reverse()
        .map(runLink),
    ],
  ];
  const fits = (finding) =>
    matches(`${finding.title} ${finding.facts?.map((fact) => fact.text).join(" ")}`);
  const found = [
    names.map(([title, links]) =>
      section(
        { title, aside: `${links.length}` },
        links.length > 0 && element("p", {}, joined(links, ", ")),
      ),
    ),
    sectionViews(
      urgentSections.filter(({ columns }) => !columns),
      { fits, open: 0, first: 5 },
    ),
    section(
      { id: "found-tests", title: "Tests", aside: countText(rows.length) },
      latestTestsTable("tests", rows, cells, FIRST_FOUND),
    ),
    section(
      { id: "found-failures", title: "Messages and logs", aside: countText(failures.length) },
      failureTable(failures),
    ),
    section(
      { title: "Benchmarks", aside: countText(series.length) },
      seriesPlots("series", series, 0, FIRST_PLOTS),
    ),
  ]
    .flat()
    .filter(Boolean);
  return {
    title: `Search: ${query}`,
    body: [
      heading("Search for ", code(query)),
      found.length
        ? found
        : note(
            "Nothing on this page has those words: no test, cell, runner, commit, message or log.",
          ),
    ],
  };
}
