// The first view: the verdict, the matrix, and the urgent findings.

import { hrefWith } from "../script/address.js";
import { trendPlots } from "../script/charts.js";
import { data, lastRun, runs } from "../script/data.js";
import { element } from "../script/dom.js";
import { cellMenu, chosenCells, filterBar, rangeMenu, shownRuns } from "../script/filters.js";
import { plainSections, sectionViews, sizeText, urgentSections } from "../script/findings.js";
import { grid } from "../script/grid.js";
import { withRunLink } from "../script/names.js";
import { crumbs, heading, section, sign } from "../script/widgets.js";

const VERDICTS = { passed: "Passed", failed: "Failed", machine: "No verdict on the code" };

function chips(views) {
  const chip = (each) =>
    element(
      "a",
      { href: hrefWith({ at: each.key }), class: each.tone },
      each.title,
      element("b", {}, sizeText(each, each.findings)),
    );
  return element(
    "nav",
    { class: "chips", "aria-label": "Findings" },
    urgentSections.filter((_, index) => views[index]).map(chip),
  );
}

export function overview() {
  const { verdict, title, headline, news, base } = data.head;
  const chosen = chosenCells();
  const findings = sectionViews(urgentSections, { chosen });
  return {
    title: `${VERDICTS[verdict]}: ${title}`,
    tab: "overview",
    body: [
      crumbs(withRunLink(title)),
      heading(sign(verdict), VERDICTS[verdict]),
      news && element("p", { id: "news" }, news),
      element(
        "p",
        { id: "headline", class: "dim" },
        headline,
        base && [" Compared with ", withRunLink(base), "."],
      ),
      chips(findings),
      (runs.length > 1 || lastRun.squares.length > 0) &&
        section(
          { id: "matrix", title: "Matrix", aside: filterBar(cellMenu(), rangeMenu()) },
          grid(chosen, shownRuns()),
        ),
      findings,
      section({ id: "trends", title: "Trends" }, trendPlots(shownRuns(), chosen)),
      sectionViews(plainSections, { chosen, first: 50 }),
    ],
  };
}
