// From the address to a view, and the controls that are on every view.

import { benchmarksView, metricView } from "../views/benchmarks.js";
import { costView } from "../views/cost.js";
import { coverageView } from "../views/coverage.js";
import { cellView, runnerView } from "../views/machines.js";
import { overview } from "../views/overview.js";
import { runView, squareView } from "../views/run.js";
import { searchView } from "../views/search.js";
import { resultView, testView } from "../views/test.js";
import { testsView } from "../views/tests.js";
import { address, hrefTo, readAddress, savedState, saveState } from "./address.js";
import { cellNamed, data, lastRun, runners, runs, squareAt, testNumbers } from "./data.js";
import { byId, element, fill } from "./dom.js";
import { link, runLink } from "./names.js";
import { heading, note } from "./widgets.js";

const TABS = {
  overview,
  tests: testsView,
  benchmarks: benchmarksView,
  coverage: coverageView,
  cost: costView,
};

const notFound = (what, ...more) => ({
  title: "Not on this page",
  body: [
    heading("Not on this page"),
    note(
      `This report has no ${what}. It goes from `,
      runLink(runs[0]),
      " to ",
      runLink(lastRun),
      ". ",
      more,
    ),
  ],
});

function viewAt(keys) {
  const run = runs.find(({ number }) => String(number) === keys.run);
  const cell = cellNamed(keys.cell);
  const test = testNumbers.get(keys.test);
  if (keys.q) return searchView(keys.q);
  if (keys.test && !test) return notFound(`test ${keys.test}`);
  if (keys.cell && !cell) return notFound(`cell ${keys.cell}`);
  if (keys.run && !run)
    return notFound(
      `run ${keys.run}`,
      test && link({ test: keys.test }, "See the test in those runs."),
    );
  if (keys.runner)
    return runners.has(keys.runner) ? runnerView(keys.runner) : notFound(`runner ${keys.runner}`);
  if (keys.metric) {
    const series = data.series.find(
      (each) => each.test === test && each.cell === cell?.index && each.name === keys.metric,
    );
    return series ? metricView(series) : notFound(`metric ${keys.metric} there`);
  }
  if (run && cell) {
    const square = squareAt(run, cell);
    if (!square) return notFound(`cell ${keys.cell} in run ${keys.run}`);
    return test ? resultView(square, test) : squareView(square);
  }
  if (test) return testView(test);
  if (run || cell) return run ? runView(run) : cellView(cell);
  const name = keys.view ?? "overview";
  return Object.hasOwn(TABS, name) ? TABS[name](keys) : notFound(`view ${name}`);
}

function drawTabs(current) {
  const tab = (name) =>
    element(
      "a",
      {
        href: hrefTo({ view: name === "overview" ? "" : name }),
        "aria-current": name === current && "page",
      },
      name,
    );
  fill(
    byId("tabs"),
    Object.keys(TABS)
      .filter((name) => name !== "benchmarks" || data.series.length)
      .map(tab),
  );
}

// Scrolls each grid to its current or newest run, and each log to its end.
function scrollToEnds() {
  for (const scroller of document.querySelectorAll(".scroller")) {
    const current = scroller.querySelector("[aria-current=true]");
    scroller.scrollLeft = current
      ? current.getBoundingClientRect().left - 0.8 * scroller.clientWidth
      : scroller.scrollWidth;
  }
  for (const log of document.querySelectorAll(".attempt pre")) log.scrollTop = log.scrollHeight;
}

// Back returns to where the reader was. A filter leaves them there, and any other link at the top.
function restorePosition(keys, control) {
  const left = savedState("left");
  const target = !left && keys.at && byId(keys.at);
  scrollToEnds();
  if (target) target.scrollIntoView();
  else scrollTo(0, left?.scroll ?? control?.scroll ?? 0);
  if (document.activeElement === byId("search") && keys.q) return;
  const followed = left && [...byId("view").querySelectorAll("a")][left.link];
  if (target) target.tabIndex = -1;
  (followed || (control && byId(control.id)) || target || byId("view")).focus({
    preventScroll: true,
  });
}

function draw() {
  const keys = readAddress();
  const active = document.activeElement;
  const control = active?.matches("select, [data-stay]")
    ? { id: active.id, scroll: scrollY }
    : undefined;
  const { title, tab, body } = viewAt(keys);
  document.title = `${title} \u00b7 gridci`;
  if (byId("search").value.trim() !== (keys.q ?? "")) byId("search").value = keys.q ?? "";
  drawTabs(tab);
  fill(byId("view"), body);
  restorePosition(keys, control);
}

function savePosition({ target }) {
  const links = [...byId("view").querySelectorAll("a")];
  saveState("left", { scroll: scrollY, link: links.indexOf(target.closest("a")) });
}

// One search is one step back, however many letters it took.
function search({ target }) {
  const href = hrefTo({ q: target.value.trim(), view: target.value.trim() ? "" : "tests" });
  if (address().q || savedState("searching")) history.replaceState({ searching: true }, "", href);
  else history.pushState({ searching: true }, "", href);
  draw();
  target.focus();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

function onKey(event) {
  if (event.key === "Enter" && event.target === byId("search"))
    byId("view").querySelector("a")?.focus();
  else if (event.key === "/" && !event.target.matches("input, select")) byId("search").select();
  else return;
  event.preventDefault();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", draw);
addEventListener("keydown", onKey);
addEventListener("click", (event) => event.target.closest("a") && savePosition(event));
byId("search").onfocus = savePosition;
byId("search").oninput = search;
byId("theme").onclick = switchTheme;
draw();
