// One cell through the runs, and one runner.

import { seriesPlots, trendPlots } from "../script/charts.js";
import { cells, data } from "../script/data.js";
import { code, joined } from "../script/dom.js";
import { filterBar, rangeMenu, shownRuns } from "../script/filters.js";
import { cellsOf, sectionViews, urgentSections } from "../script/findings.js";
import { grid } from "../script/grid.js";
import { table } from "../script/lists.js";
import { cellLink, keysOf, link, runLink, webLink } from "../script/names.js";
import { crumbs, heading, label, repeatCommand, section, terms } from "../script/widgets.js";
import { countsText, plural, urgency } from "../script/words.js";

export const versionsText = (square) =>
  Object.entries(square.versions ?? {})
    .map((pair) => pair.join(" "))
    .join(", ");

export function cellView(cell) {
  const [latest] = cell.squares;
  const shown = shownRuns();
  const values = Object.entries(cell.matrix).map((pair) =>
    link({ cells: pair.join("=") }, code(pair.join(": "))),
  );
  return {
    title: cell.name,
    body: [
      crumbs("Cell"),
      heading(code(cell.name)),
      terms(
        ["matrix", joined(values, ", ")],
        latest && [
          "latest",
          link(keysOf(latest), label(latest.state)),
          ` (${countsText(latest.counts)}) in `,
          runLink(latest.run),
        ],
        latest && ["device", latest.device],
        latest && ["versions", versionsText(latest)],
        ["repeat", repeatCommand(cell)],
      ),
      section({ title: "Runs", aside: filterBar(rangeMenu()) }, grid([cell], shown)),
      sectionViews(urgentSections, {
        chosen: [cell],
        fits: (finding) => cellsOf(finding).length,
        open: 1,
      }),
      section({ id: "trends", title: "Trends" }, trendPlots(shown, [cell])),
      section(
        { title: "Benchmarks" },
        seriesPlots(
          "series",
          data.series.filter((series) => series.cell === cell.index),
          shown[0].index,
        ),
      ),
    ],
  };
}

export function runnerView(name) {
  const jobs = cells
    .flatMap((cell) =>
      cell.squares.flatMap((square) =>
        square.tries.filter((each) => each.runner === name).map((each) => ({ ...each, square })),
      ),
    )
    .sort((a, b) => b.square.run.index - a.square.run.index);
  const count = (state) => jobs.filter((job) => job.state === state).length;
  const columns = [
    {
      heading: "run",
      value: (job) => job.square.run.number,
      show: (job) => runLink(job.square.run),
    },
    {
      heading: "cell",
      value: (job) => job.square.name,
      show: (job) => cellLink(job.square.cell.name),
    },
    {
      heading: "result",
      value: (job) => urgency(job.state),
      show: (job) => link(keysOf(job.square), label(job.state)),
    },
    {
      heading: "why",
      type: "long",
      value: (job) => job.reason,
      show: (job) => joined([job.reason, webLink(job.url, "job")], " "),
    },
  ];
  return {
    title: name,
    body: [
      crumbs("Runner"),
      heading(code(name)),
      terms([
        "jobs",
        `${plural(jobs.length, "job")}: ${count("passed")} passed, ${count("failed")} failed, ${count("machine")} broken by the machine`,
      ]),
      sectionViews(urgentSections, { fits: (finding) => finding.runner === name }),
      section({ title: "Jobs" }, table("jobs", columns, jobs)),
    ],
  };
}
