// Trends, as small line plots.

const PLOT = { width: 240, height: 104, left: 38, right: 6, top: 8, bottom: 18 };

const numberText = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

// `points` are pairs of a run and a value. `step` is the index of a run to mark.
function plot({ title, note, points, text = numberText, fromZero, step, tone = "" }) {
  const values = points.map(([, value]) => value);
  const [firstRun] = points[0];
  const [lastRun, lastValue] = points.at(-1);
  const low = fromZero ? 0 : Math.min(...values) * 0.98;
  const high = Math.max(...values) * (fromZero ? 1 : 1.02) || 1;
  const x = (index) => PLOT.left + ((PLOT.width - PLOT.left - PLOT.right) * (index - firstRun.index)) /
    (lastRun.index - firstRun.index);
  const y = (value) => PLOT.top + ((PLOT.height - PLOT.top - PLOT.bottom) * (high - value)) / (high - low);

  const reading = element("b", {}, text(lastValue));
  const dot = shape("circle", { class: "dot", r: 3 });
  const pointAt = ([run, value], dated) => {
    dress(dot, { cx: x(run.index), cy: y(value) }, []);
    reading.textContent = `${dated ? `${shortDateOf(run)}: ` : ""}${text(value)}`;
  };
  const follow = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const distance = ([run]) => Math.abs(x(run.index) - ((event.clientX - box.left) * PLOT.width) / box.width);
    pointAt(points.reduce((best, point) => (distance(point) < distance(best) ? point : best)), true);
  };
  pointAt(points.at(-1));

  const drawing = shape(
    "svg",
    {
      viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
      role: "img",
      "aria-label": `${title}: from ${text(values[0])} to ${text(lastValue)}`,
      onpointermove: follow,
      onpointerleave: () => pointAt(points.at(-1)),
    },
    [low, high].map((value) => [
      shape("path", { class: "rule", d: `M${PLOT.left} ${y(value)}H${PLOT.width - PLOT.right}` }),
      shape("text", { x: PLOT.left - 5, y: y(value) + 3, "text-anchor": "end" }, numberText(value)),
    ]),
    step > firstRun.index && shape("path", { class: "step", d: `M${x(step - 0.5)} ${y(high)}V${y(low)}` }),
    shape("polyline", {
      class: "line",
      points: points.map(([run, value]) => `${x(run.index)},${y(value)}`).join(" "),
    }),
    dot,
    shape("text", { x: PLOT.left, y: PLOT.height - 3 }, shortDateOf(firstRun)),
    shape("text", { x: PLOT.width - PLOT.right, y: PLOT.height - 3, "text-anchor": "end" }, shortDateOf(lastRun)),
  );
  const caption = element("figcaption", {}, element("span", { title }, title), reading,
    note && element("span", { class: "dim", title: note }, note));
  return element("figure", { class: `plot panel ${tone}` }, caption, drawing);
}

const TRENDS = [
  { title: "Failed tests", of: (square) => square.failed, tone: "bad", always: true },
  { title: "Flaky tests", of: (square) => square.flaky, tone: "warning", always: true },
  { title: "Tests passed", of: (square) => square.passed, tone: "good", always: true },
  { title: "Minutes, all cells", of: (square) => square.seconds / 60 },
  { title: "GPU minutes", of: (square) => square.gpuSeconds / 60 },
  { title: "Minutes queued, all cells", of: (square) => square.queued / 60 },
];

function trendPlots(shownRuns, cells) {
  return TRENDS.flatMap(({ title, of, tone, always }) => {
    const total = (run) => cells.reduce((sum, cell) => sum + (run.squares[cell] ? of(run.squares[cell]) : 0), 0);
    const points = shownRuns.map((run) => [run, total(run)]);
    const worthIt = points.length > 1 && (always || points.some(([, value]) => value));
    return worthIt ? plot({ title, points, tone, fromZero: true }) : [];
  });
}

function seriesPlot(series, since = 0) {
  const points = series.values
    .split(" ")
    .map((value, offset) => [runAt(series.run + offset), Number(value)])
    .filter(([run, value]) => run && value && run.index >= since);
  return points.length > 1 && plot({
    title: data.tests[series.test].split("::").at(-1),
    note: `${series.name}, ${series.better} is better \u00b7 ${data.cells[series.cell]}`,
    text: (value) => `${numberText(value)} ${series.unit}`,
    points,
    step: series.step,
  });
}
