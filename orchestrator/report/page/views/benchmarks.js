// Every metric, and one of them with its values.

import { pointLink, pointsOf, seriesKeys, seriesPlot, seriesPlots } from "../script/charts.js";
import { cells, data } from "../script/data.js";
import { code, element } from "../script/dom.js";
import { cellMenu, chosenCells, filterBar, rangeMenu, shownRuns } from "../script/filters.js";
import { sectionViews, urgentSections } from "../script/findings.js";
import { table } from "../script/lists.js";
import { cellLink, commitLink, link, runnerLink, testLink } from "../script/names.js";
import { crumbs, heading, note, section } from "../script/widgets.js";
import { countText, numberText, plural } from "../script/words.js";

export function benchmarksView() {
  const chosen = chosenCells();
  const found = data.series
    .filter((series) => chosen.includes(cells[series.cell]))
    .sort((a, b) => (b.trend === "regressions") - (a.trend === "regressions"));
  const left = data.seriesCount - data.series.length;
  return {
    title: "Benchmarks",
    tab: "benchmarks",
    body: [
      heading(plural(found.length, "metric"), filterBar(cellMenu(), rangeMenu())),
      element(
        "p",
        { class: "dim" },
        "Those that changed come first. A dashed line marks where a change began.",
      ),
      seriesPlots("series", found, shownRuns()[0].index) ||
        note("No test on these cells records a metric."),
      left > 0 && note(`The page has no room for ${countText(left)} more.`),
    ],
  };
}

export function metricView(series) {
  const { test, cell, metric } = seriesKeys(series);
  const fits = ({ link: place }) => place?.cell === series.cell && place.metric === series.metric;
  const columns = [
    { heading: "run", value: ({ run }) => run.number, show: pointLink(series.test) },
    {
      heading: series.unit || "value",
      type: "number",
      value: ({ value }) => value,
      show: ({ value }) => numberText(value),
    },
    {
      heading: "commit",
      value: ({ run }) => run.commit,
      show: ({ run }) => run.commit && commitLink(run.commit),
    },
    {
      heading: "runner",
      value: ({ runner }) => runner,
      show: ({ runner }) => runner && runnerLink(runner),
    },
  ];
  return {
    title: `${test}: ${metric}`,
    tab: "benchmarks",
    body: [
      crumbs(link({ view: "benchmarks" }, "Benchmarks"), testLink(test), cellLink(cell)),
      heading(code(`${test}: ${metric}`)),
      seriesPlot(series, { large: true }),
      sectionViews(urgentSections, { fits, open: 0 }),
      section({ title: "Values" }, table("values", columns, pointsOf(series).reverse(), 15)),
    ],
  };
}
