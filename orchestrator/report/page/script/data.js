// What the data_*.c files wrote, unpacked as it is needed. A test is its index in `tests`.

import { byId } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);
export const { cells, tests } = data;
export const runs = data.runs.toReversed();
export const lastRun = runs.at(-1);
export const runAt = (index) => runs[index - runs[0].index];
export const WHOLE_CELL = 0;

// See history/test_list.h.
const MARKS = {
  p: "passed",
  q: "passed",
  k: "flaky",
  f: "failed",
  x: "quarantined",
  s: "skipped",
  n: "not-run",
};

// An id gives only what differs from the one before.
tests.forEach((entry, test) => {
  const shared = (tests[test - 1] ?? "").slice(0, Number.parseInt(entry, 10));
  tests[test] = shared + entry.slice(entry.indexOf(" ") + 1);
});
export const testNumbers = new Map(tests.map((id, test) => [id, test]));
export const allTests = [...tests.keys()].slice(1);
export const cellNamed = (name) => cells.find((cell) => cell.name === name);
export const squareAt = (run, cell) => run?.squares[cell.index];

// A square gives only what differs from the cell's next one. `squares` has the newest first.
cells.forEach((cell, index) => {
  Object.assign(cell, { index, squares: data.runs.flatMap((run) => run.squares[index] ?? []) });
  let later;
  for (const run of data.runs) {
    const square = run.squares[index];
    if (!square) continue;
    const [passed, flaky, failed, skipped, notRun, seconds, queued, gpuSeconds] = square.numbers
      .split(" ")
      .map(Number);
    const counts = { passed, flaky, failed, skipped, "not-run": notRun };
    Object.assign(square, { cell, run, counts, seconds, queued, gpuSeconds });
    for (const key of ["name", "device", "versions"]) square[key] ??= later?.[key];
    later = square;
  }
});

// Calls `visit` with each mark of a list, its first test and the one after its last.
function eachSpan(text, visit) {
  for (let place = 0, first = 0, count = 0; place < text.length; place++) {
    const digit = text.charCodeAt(place) - 48;
    if (digit >= 0 && digit <= 9) {
      count = 10 * count + digit;
    } else {
      visit(text[place], first, first + (count || 1));
      first += count || 1;
      count = 0;
    }
  }
}

// Decodes a list into `states`. An "=" keeps a state, and tests past its end have none.
function decodeMarks(text, states = new Array(tests.length)) {
  let last = 0;
  eachSpan(text, (mark, first, end) => {
    if (mark !== "=") states.fill(MARKS[mark], first, end);
    last = end;
  });
  return states.fill(undefined, last);
}

// The state of each test in a square; undefined for those that it does not have.
export function statesOf(square) {
  if (!square.states) {
    const { squares } = square.cell;
    const place = squares.indexOf(square);
    const known = squares.findLastIndex((later, index) => index < place && later.states);
    square.states = squares
      .slice(known + 1, place + 1)
      .reduce((states, each) => decodeMarks(each.marks, states), squares[known]?.states.slice());
  }
  return square.states;
}

// The state of one test in each of a cell's squares, which is quicker than all their states.
export function historyOf(cell, test) {
  const states = new Map();
  let later;
  for (const square of cell.squares) {
    let state;
    eachSpan(square.marks, (mark, first, end) => {
      if (first <= test && test < end) state = mark === "=" ? later : MARKS[mark];
    });
    states.set(square, state);
    later = state;
  }
  return states;
}

// Each test's latest state on a cell, and why it was skipped. See topics/coverage.h.
export function latestOf(cell) {
  if (!cell.latest) {
    const states = decodeMarks(cell.marks ?? "");
    const indexes = (cell.skips ?? "").split(" ").values();
    const reasons = states.map(
      (state) => state === "skipped" && cell.reasons[indexes.next().value],
    );
    cell.latest = { states, reasons };
  }
  return cell.latest;
}

for (const [run, cell, text] of data.times) runAt(run).squares[cell].timesText = text;

// Each test's time in a square, if the page has them. See history/test_details.c.
export function timesOf(square) {
  if (square?.timesText && !square.times) {
    let place = 0;
    const letter = () => square.timesText.charCodeAt(place++) - 35;
    const ran = (state, test) => test && state && state !== "skipped" && state !== "not-run";
    square.times = statesOf(square).map((state, test) =>
      ran(state, test) ? 1e-5 * Math.exp((92 * letter() + letter()) / 333) : undefined,
    );
  }
  return square?.times ?? [];
}

// The test's time in the cell's latest square that has one.
export function latestTime(cell, test) {
  cell.timed ??= cell.squares.filter((square) => square.timesText);
  for (const square of cell.timed) {
    const seconds = timesOf(square)[test];
    if (seconds || !square.partial) return seconds;
  }
}

export const messages = new Map();
export const logs = new Map(data.logs.map(([number, text, path]) => [number, { text, path }]));
for (const [run, cell, rows] of data.attempts) {
  runAt(run).squares[cell].rows = rows;
  for (const row of rows) if (row.length > 5) messages.set(row[3], row[5]);
}

// The attempts at a test that did not pass at once; with WHOLE_CELL, the square's problems.
export function attemptsAt(square, test) {
  if (!square.attempts) {
    square.attempts = new Map();
    for (const [number, outcome, seconds, message, log] of square.rows ?? []) {
      if (!square.attempts.has(number)) square.attempts.set(number, []);
      square.attempts
        .get(number)
        .push({ outcome: data.outcomes[outcome], seconds, message: messages.get(message), log });
    }
  }
  return square.attempts.get(test) ?? [];
}

// One line on why a test did not just pass. Only a cell's latest reasons for skips are known.
export function whyOf(square, test, state) {
  if (state === "skipped")
    return (square.run.index >= square.cell.from && latestOf(square.cell).reasons[test]) || "";
  const failure = attemptsAt(square, test).findLast(({ outcome }) => outcome !== "passed");
  return failure ? failure.message || failure.outcome : "";
}

export const runners = new Set(
  cells.flatMap((cell) =>
    cell.squares.flatMap((square) => square.tries.flatMap((each) => each.runner ?? [])),
  ),
);
