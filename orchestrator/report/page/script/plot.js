// One line plot over runs. A pointer, a tap or the arrow keys choose the point that it reads out.

import { dim, element, fill, joined, setAttributes, shape } from "./dom.js";
import { commitLink, runnerLink, shortDateOf } from "./names.js";
import { fittingUnit, numberText } from "./words.js";

const MARGIN = { right: 10, top: 10, bottom: 20 };

// Round values that span the points, and a function that writes them with the digits that differ.
function ticksFor(values, fromZero) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const slack = Math.abs(most) / 100 || 1;
  const [low, high] = fromZero
    ? [0, most || 1]
    : most - least < slack
      ? [least - slack, most + slack]
      : [least, most];
  const power = 10 ** Math.floor(Math.log10((high - low) / 3));
  const fitting = [1, 2, 5, 10]
    .map((times) => times * power)
    .find((size) => 3 * size >= high - low);
  const step = values.every(Number.isInteger) ? Math.max(fitting, 1) : fitting;
  const first = Math.floor(low / step);
  const ticks = Array.from(
    { length: Math.ceil(high / step) - first + 1 },
    (_, index) => (first + index) * step,
  );
  const digits = Math.min(Math.max(-Math.floor(Math.log10(step)), 0), 20);
  return [
    ticks,
    new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits })
      .format,
  ];
}

function frame(points, { width, height, fromZero, step }) {
  const [ticks, tickText] = ticksFor(
    points.map(({ value }) => value),
    fromZero,
  );
  const left = 12 + 6.5 * Math.max(...ticks.map((tick) => tickText(tick).length));
  const [first, last] = [points[0].run, points.at(-1).run];
  const x = (index) =>
    left +
    (width - left - MARGIN.right) *
      (first === last ? 0.5 : (index - first.index) / (last.index - first.index));
  const y = (value) =>
    MARGIN.top +
    ((height - MARGIN.top - MARGIN.bottom) * (ticks.at(-1) - value)) / (ticks.at(-1) - ticks[0]);
  const date = (run, anchor) =>
    shape("text", { x: x(run.index), y: height - 4, "text-anchor": anchor }, shortDateOf(run));
  const shapes = [
    ticks.map((tick) => [
      shape("path", { class: "rule", d: `M${left} ${y(tick)}H${width - MARGIN.right}` }),
      shape(
        "text",
        { class: "tick", x: left - 6, y: y(tick) + 4, "text-anchor": "end" },
        tickText(tick),
      ),
    ]),
    first === last ? date(first, "middle") : [date(first, "start"), date(last, "end")],
    step > first.index &&
      shape("path", { class: "step", d: `M${x(step - 0.5)} ${MARGIN.top}V${y(ticks[0])}` }),
    shape("polyline", {
      class: "line",
      points: points.map(({ run, value }) => `${x(run.index)},${y(value)}`).join(" "),
    }),
  ];
  return { x, y, shapes };
}

// A point has a `run`, a `value` and may have a `runner`; `linkTo` gives its link.
// `step` is the index of a run to mark.
export function plot({
  name,
  title,
  subtitle,
  badge,
  tone = "",
  points: given,
  unit: givenUnit = "",
  linkTo,
  large,
  ...options
}) {
  const [unit, divisor] = fittingUnit(givenUnit, Math.max(...given.map(({ value }) => value)));
  const points = given.map((point) => ({ ...point, value: point.value / divisor }));
  const [width, height] = large ? [Math.min(innerWidth - 60, 1100), 260] : [330, 124];
  const { x, y, shapes } = frame(points, { width, height, ...options });

  const dot = shape("circle", { class: "dot", r: 3.5 });
  const reading = element("div", { class: "reading" });
  let chosen;
  const choose = (index) => {
    chosen = Math.min(Math.max(index, 0), points.length - 1);
    const { run, value, runner } = points[chosen];
    setAttributes(dot, { cx: x(run.index), cy: y(value) });
    const facts = [run.commit && commitLink(run.commit), runner && runnerLink(runner)];
    fill(
      reading,
      element("b", {}, `${numberText(value)} ${unit}`.trim()),
      dim(" in ", linkTo(points[chosen])),
      element("div", { class: "dim" }, joined(facts, " \u00b7 ")),
    );
  };
  const follow = ({ currentTarget, clientX }) => {
    const box = currentTarget.getBoundingClientRect();
    const distances = points.map(({ run }) =>
      Math.abs(x(run.index) - ((clientX - box.left) * width) / box.width),
    );
    choose(distances.indexOf(Math.min(...distances)));
  };
  const onkeydown = (event) => {
    const next = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: points.length }[
      event.key
    ];
    if (event.key === "Enter") reading.querySelector("a").click();
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    reading.ariaLive = "polite";
    choose(next);
  };
  choose(points.length);

  const drawing = shape(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      tabindex: 0,
      "aria-label": `${name}. The arrow keys read its points.`,
      onpointermove: follow,
      onpointerdown: follow,
      onkeydown,
    },
    shapes,
    dot,
  );
  const caption = element(
    "figcaption",
    {},
    element("div", {}, title, badge && element("span", { class: "badge" }, badge)),
    dim(joined([subtitle, unit && (subtitle ? unit : `in ${unit}`)].flat(), " \u00b7 ")),
  );
  return element("figure", { class: `plot panel ${tone}` }, caption, drawing, reading);
}
