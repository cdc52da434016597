// One square in full: its tries, its tests that did not pass, their attempts and their logs.

const TESTS_LISTED = 100;
const dialog = document.getElementById("details");

const term = (name, ...description) =>
  description.some(Boolean) && [element("dt", {}, name), element("dd", {}, description)];

function attemptView(attempt, name) {
  return element(
    "div",
    {},
    element("b", {}, `${name}: ${attempt.outcome}`),
    attempt.seconds && element("span", { class: "dim" }, ` in ${durationText(attempt.seconds)}`),
    attempt.message && element("div", { class: "verbatim" }, attempt.message),
    attempt.log && element("pre", { tabindex: 0 }, attempt.log),
    attempt.log === null && element("div", { class: "dim" }, "Its log is no longer kept."),
  );
}

function testView(square, test, open) {
  const state = stateOf(square, test);
  const attempts = attemptsAt(square, test);
  const note = ["failed", "flaky", "quarantined"].includes(state)
    ? "There was no room on this page for its attempts; they are in the run's results."
    : `In this run: ${STATES[state]?.words ?? "absent"}.`;
  return element(
    "details",
    { class: "test", open },
    element("summary", {}, state && sign(state), element("code", {}, data.tests[test])),
    attempts?.map((attempt, index) => attemptView(attempt, `Attempt ${index + 1}`)) ??
      element("div", { class: "dim" }, note),
    element("div", {}, action("Show this test in every run", () => {
      dialog.close();
      showTest(test);
    })),
  );
}

function troubledTests(square) {
  const marks = marksOf(square);
  const withMark = (mark) => [...marks.matchAll(mark)].map((match) => match.index);
  return [/f/g, /k/g, /x/g].flatMap(withMark).filter((test) => test !== WHOLE_CELL);
}

function tryView({ state, shard, runner, reason, url, superseded }) {
  const words = [shard && `shard ${shard}`, runner && `on ${runner}`, superseded && "(tried again)"];
  return element("div", {}, label(state), ` ${words.filter(Boolean).join(" ")}`,
    reason && `: ${reason}`, " ", webLink(url, "job"));
}

// `chosen` is a test to put first, or WHOLE_CELL.
function showSquare(square, chosen) {
  const { run } = square;
  const others = troubledTests(square).filter((test) => test !== chosen);
  const tests = chosen ? [chosen, ...others] : others;
  const problems = attemptsAt(square, WHOLE_CELL);
  const close = element("button", { type: "button", "aria-label": "Close", onclick: () => dialog.close() }, "\u00d7");
  const times = [square.seconds && durationText(square.seconds),
    square.queued && `${durationText(square.queued)} queued`,
    square.gpuSeconds && `${numberText(square.gpuSeconds / 60)} GPU minutes`];
  fill(dialog, element(
    "div",
    { tabindex: -1, autofocus: true },
    element("h2", { id: "details-title" }, sign(stateOf(square)), square.name, close),
    element(
      "dl",
      {},
      term("run", `${run.number}, ${run.started.replace("T", " ").replace("Z", " UTC")} `, webLink(run.url, "open")),
      term("commit", run.commit && element("code", {}, run.commit.slice(0, 12)), run.branch && ` on ${run.branch}`),
      term("result", square.tries.map(tryView)),
      term("tests", countsText(square)),
      term("time", times.filter(Boolean).join(", ")),
      square.passed + square.failed > 0 && [
        term("device", square.device),
        term("versions", Object.entries(square.versions ?? {}).map((pair) => pair.join(" ")).join(", ")),
      ],
    ),
    problems && [element("h3", {}, "Problems"),
      element("div", { class: "test" }, problems.map((problem) => attemptView(problem, "Cell")))],
    tests.length > 0 && element("h3", {}, "Tests"),
    tests.slice(0, TESTS_LISTED).map((test, index) => testView(square, test, index === 0)),
    tests.length > TESTS_LISTED &&
      element("p", { class: "dim" }, `And ${tests.length - TESTS_LISTED} more, which the search finds.`),
  ));
  history.replaceState(null, "", `#${new URLSearchParams({ run: run.number, cell: data.cells[square.cell] })}`);
  if (!dialog.open) dialog.showModal();
}

function showSquareInAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const run = runs.find(({ number }) => String(number) === address.get("run"));
  const square = run?.squares[data.cells.indexOf(address.get("cell"))];
  if (square) showSquare(square, WHOLE_CELL);
}

dialog.onclick = (event) => event.target === dialog && dialog.close();
dialog.onclose = () => history.replaceState(null, "", location.href.split("#")[0]);
