// Which cells and runs a view is about.

import { address, hrefWith } from "./address.js";
import { cells, lastRun, runs, squareAt } from "./data.js";
import { element } from "./dom.js";

const USUAL_RANGE = 30;

export const shownRuns = () => runs.slice(-(Number(address().range) || USUAL_RANGE));

const isFailing = (square) => square && !["passed", "not-run"].includes(square.state);

// The choice is "now", "ever", or a matrix value as "backend=cute".
export function chosenCells() {
  const choice = address().cells;
  const shown = shownRuns();
  const squares = (cell) => shown.map((run) => squareAt(run, cell));
  const fits = (cell) => {
    if (choice === "now") return isFailing(squareAt(lastRun, cell));
    if (choice === "ever") return squares(cell).some(isFailing);
    return !choice || Object.entries(cell.matrix).some((pair) => pair.join("=") === choice);
  };
  return cells.filter((cell) => squares(cell).some(Boolean) && fits(cell));
}

// Each key of the matrix, with its values.
export function matrixAxes() {
  const axes = new Map();
  for (const [key, value] of cells.flatMap((cell) => Object.entries(cell.matrix)))
    axes.set(key, (axes.get(key) ?? new Set()).add(value));
  return axes;
}

function menu(key, name, options, usual) {
  const chosen = address()[key] ?? usual;
  const onchange = ({ target }) => {
    location.hash = hrefWith({ [key]: target.value });
  };
  return element(
    "select",
    { id: key, "aria-label": name, onchange },
    options.map(([value, text]) => element("option", { value, selected: value === chosen }, text)),
  );
}

export function cellMenu() {
  const values = [...matrixAxes()]
    .filter(([, all]) => all.size > 1)
    .flatMap(([key, all]) =>
      [...all].sort().map((value) => [`${key}=${value}`, `${key}: ${value}`]),
    );
  return (
    cells.length > 1 &&
    menu(
      "cells",
      "Cells",
      [["", "All cells"], ["now", "Failing now"], ["ever", "Failing in any run"], ...values],
      "",
    )
  );
}

export function rangeMenu() {
  const ranges = [USUAL_RANGE, 90]
    .filter((count) => count < runs.length)
    .map((count) => [`${count}`, `Last ${count} runs`]);
  return (
    ranges.length > 0 &&
    menu(
      "range",
      "Runs",
      [...ranges, [`${runs.length}`, `All ${runs.length} runs`]],
      `${USUAL_RANGE}`,
    )
  );
}

export const filterBar = (...menus) => element("div", { class: "filters" }, menus);
