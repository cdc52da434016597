// The page: its heading, filters, grid and findings.

const MATCHES_LISTED = 100;
const PLOTS_SHOWN = 12;
const FINDINGS_OPEN = 3;
const RETRIED = "after a machine's fault";
const VERDICTS = { passed: "Passed", failed: "Failed", machine: "No verdict on the code" };

const byId = (id) => document.getElementById(id);
const view = { test: WHOLE_CELL, plots: PLOTS_SHOWN };

const searchWords = () => byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
const matcher = () => {
  const words = searchWords();
  return (...texts) => {
    const text = texts.join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
};
const shownRuns = () => runs.slice(-Number(byId("range").value));

function chosenCells() {
  const choice = byId("cell").value;
  const squares = (cell) => shownRuns().map((run) => run.squares[cell]).filter(Boolean);
  const troubled = (square) => !["passed", "not-run"].includes(stateOf(square));
  const tests = {
    all: (cell) => squares(cell).length,
    now: (cell) => runs.at(-1).squares[cell] && troubled(runs.at(-1).squares[cell]),
    ever: (cell) => squares(cell).some(troubled),
  };
  return [...data.cells.keys()].filter(tests[choice] ?? ((cell) => cell === Number(choice)));
}

function showTest(test) {
  view.test = test;
  drawGrid();
  byId("matrix").scrollIntoView({ block: "nearest" });
}

function squareButton(square) {
  const state = square && stateOf(square, view.test);
  if (!state) return element("span", { class: "square" });
  const retried = !view.test && square.tries.some((each) => each.superseded && each.state === "machine");
  const title = `${square.name}, ${dateOf(square.run)}: ${STATES[state].words}` +
    (view.test ? "" : ` (${countsText(square)})`) + (retried ? `, ${RETRIED}` : "");
  return element("button", {
    type: "button",
    class: `square ${state}${retried ? " retried" : ""}`,
    title,
    "aria-label": title,
    tabindex: square.later ? -1 : 0,
    onclick: () => showSquare(square, view.test),
  }, STATES[state].sign);
}

// A year has thousands of squares, so Tab stops once in a row and the arrows do the rest.
function moveInGrid(event) {
  const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const from = event.target.closest("td");
  if (!move || !from) return;
  event.preventDefault();
  for (let step = 1; ; step++) {
    const row = byId("grid").rows[from.parentElement.rowIndex + step * move[0]];
    const place = row?.cells[from.cellIndex + step * move[1]];
    const button = place?.querySelector("button");
    if (!place || button) return button?.focus();
  }
}

function latestText(square) {
  if (!square || view.test) return "";
  return square.passed + square.failed ? countsText(square) : STATES[square.state].words;
}

function drawGrid() {
  const shown = shownRuns();
  const matches = matcher();
  const named = chosenCells().filter((cell) => matches(data.cells[cell]));
  const cells = named.length && !view.test ? named : chosenCells();
  const dated = (index) => (shown.length - index) % 7 === 3 || (shown.length < 3 && !index);
  fill(byId("subject"), view.test
    ? [element("code", {}, data.tests[view.test]),
      element("small", {}, action("back to all tests", () => showTest(WHOLE_CELL)))]
    : ["Matrix", element("small", {}, "a square opens its tests and logs")]);
  byId("grid").classList.toggle("few", shown.length <= 30);
  fill(
    byId("grid"),
    element("thead", {}, element("tr", {}, element("th"), shown.map((run, index) =>
      element("th", { scope: "col" }, dated(index) && element("span", {}, shortDateOf(run)))))),
    element("tbody", {}, cells.map((cell) => element(
      "tr",
      {},
      element("th", { scope: "row", title: data.cells[cell] }, element("div", { class: "verbatim" }, data.cells[cell])),
      shown.map((run) => element("td", {}, squareButton(run.squares[cell]))),
      element("td", { class: "latest" }, latestText(shown.at(-1).squares[cell])),
    ))),
  );
  const used = Object.keys(STATES).filter((state) => byId("grid").querySelector(`.${state}`));
  const retried = byId("grid").querySelector(".retried") &&
    element("span", { class: "label" }, element("span", { class: "square not-run retried" }), RETRIED);
  fill(byId("legend"), cells.length ? [used.map(label), retried] : "No cell fits the filter.");
  byId("scroller").scrollLeft = byId("scroller").scrollWidth;
}

function drawMatches() {
  const matches = matcher();
  const found = searchWords().length ? [...data.tests.keys()].filter((test) => test && matches(data.tests[test])) : [];
  byId("matches").hidden = !found.length;
  fill(
    byId("matches"),
    element("h2", {}, "Tests", element("small", {}, `${found.length} found; choose one to see it in every run`)),
    element("div", { class: "panel" }, found.slice(0, MATCHES_LISTED).map((test) =>
      action(data.tests[test], () => showTest(test), "verbatim"))),
  );
}

const squareOf = ({ link }) => link && runAt(link.run)?.squares[link.cell];

function findingView(finding, index) {
  const { link } = finding;
  const series = link?.metric && data.series.find(({ cell, metric }) => cell === link.cell && metric === link.metric);
  const classesOf = (fact) => (fact.label === "bisect" ? "verbatim command" : fact.verbatim && "verbatim");
  return element(
    "details",
    { class: "finding panel", open: index < FINDINGS_OPEN },
    element("summary", {}, element("code", {}, finding.title), element("span", { class: "dim" }, finding.extent)),
    element("dl", {}, finding.facts.map((fact) => [
      fact.label && element("dt", {}, fact.label),
      element("dd", { class: classesOf(fact) }, fact.text),
    ])),
    finding.log && element("pre", { tabindex: 0 }, finding.log),
    series ? seriesPlot(series)
      : squareOf(finding) && action("Open this run of the cell", () => showSquare(squareOf(finding), link.test)),
  );
}

function tableView(findings) {
  const isNumber = (fact) => fact.number !== undefined;
  const entryView = (finding, fact, column) => element(
    "td",
    { class: [isNumber(fact) && "number", fact.verbatim && "verbatim", fact.text.length > 30 ? "long" : "short"].filter(Boolean).join(" ") },
    column === 0 && squareOf(finding) ? action(fact.text, () => showSquare(squareOf(finding), finding.link.test))
      : Object.hasOwn(STATES, fact.text) && !fact.verbatim ? label(fact.text)
        : (fact.label === "log" && webLink(fact.text, "open")) || fact.text,
  );
  const rowView = (finding) => element("tr", {}, finding.facts.map((fact, column) => entryView(finding, fact, column)));
  const body = element("tbody", {}, findings.map(rowView));

  const sortBy = (column) => {
    const descending = headings[column].ariaSort !== "descending";
    const order = ({ facts: a }, { facts: b }) =>
      (isNumber(a[column]) ? a[column].number - b[column].number : a[column].text.localeCompare(b[column].text));
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[column].ariaSort = descending ? "descending" : "ascending";
    fill(body, findings.toSorted((a, b) => (descending ? order(b, a) : order(a, b))).map(rowView));
  };
  const headings = findings[0].facts.map((fact, column) => element("th", { class: isNumber(fact) && "number" },
    element("button", { type: "button", onclick: () => sortBy(column) }, fact.label)));
  return element("div", { class: "panel wide" },
    element("table", { class: "rows" }, element("thead", {}, element("tr", {}, headings)), body));
}

function sectionView(section) {
  const matches = matcher();
  const names = chosenCells().map((cell) => data.cells[cell]);
  const cellsOf = (finding) => finding.cells ?? (finding.link ? [data.cells[finding.link.cell]] : []);
  const inCells = (finding) => byId("cell").value === "all" || cellsOf(finding).some((name) => names.includes(name));
  const findings = data.findings.filter((finding) => finding.section === section.key && inCells(finding) &&
    matches(finding.title, finding.log, cellsOf(finding), finding.facts.map((fact) => fact.text),
      finding.tests.map((test) => data.tests[test])));
  const count = findings.length < section.count ? `${findings.length} of ${section.count}` : `${section.count}`;
  return findings.length > 0 && element(
    "section",
    { id: section.key, class: section.tone },
    element("h2", {}, section.title, element("small", {}, count)),
    section.table ? tableView(findings) : findings.map(findingView),
  );
}

function drawPlots() {
  const matches = matcher();
  const cells = chosenCells();
  const trends = trendPlots(shownRuns(), cells);
  fill(byId("trends"), trends.length > 0 && [element("h2", {}, "Trends"), element("div", { class: "plots" }, trends)]);

  const found = data.series.filter((series) => cells.includes(series.cell) && series.values.includes(" ") &&
    matches(data.tests[series.test], series.name, data.cells[series.cell]));
  const shown = found.slice(0, view.plots);
  const showMore = () => {
    view.plots += 4 * PLOTS_SHOWN;
    drawPlots();
  };
  fill(byId("benchmarks"), shown.length > 0 && [
    element("h2", {}, "Benchmarks", element("small", {}, `${shown.length} of ${data.seriesCount}`)),
    element("div", { class: "plots" }, shown.map((series) => seriesPlot(series, shownRuns()[0].index))),
    shown.length < found.length && element("p", {}, action("Show more", showMore)),
  ]);
}

function draw() {
  drawMatches();
  drawGrid();
  fill(byId("findings"), data.sections.filter(({ tone }) => tone !== "plain").map(sectionView));
  drawPlots();
  fill(byId("tables"), data.sections.filter(({ tone }) => tone === "plain").map(sectionView));
}

function drawHeading() {
  const { verdict, title, headline, base } = data.head;
  document.title = `${VERDICTS[verdict]}: ${title}`;
  fill(byId("title"), title);
  fill(byId("verdict"), sign(verdict), VERDICTS[verdict]);
  fill(byId("headline"), headline, base && element("span", {}, ` Compared with ${base}.`));
  fill(byId("summary"), data.sections.filter(({ count, tone }) => count && tone !== "plain").map((section) =>
    element("a", { href: `#${section.key}`, class: section.tone }, section.title, element("b", {}, `${section.count}`))));
}

function drawFilters() {
  const option = (value, text) => element("option", { value }, text);
  fill(byId("cell"), option("all", "All cells"), option("now", "In trouble now"), option("ever", "In trouble at times"),
    data.cells.map((name, cell) => option(cell, name)));
  fill(byId("range"), [30, 90].filter((count) => count < runs.length).map((count) => option(count, `Last ${count} runs`)),
    option(runs.length, runs.length > 1 ? `All ${runs.length} runs` : "One run"));
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

byId("theme").onclick = switchTheme;
byId("filters").oninput = draw;
byId("filters").onchange = (event) => event.target !== byId("search") && draw();
byId("grid").onkeydown = moveInGrid;
drawHeading();
drawFilters();
draw();
showSquareInAddress();
