// Draws the savings and activity charts.
"use strict";

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const LINES = ["accent", "blue", "amber"];
const capitalised = (text) => text.replace(/^./, (first) => first.toUpperCase());
const HOUR = 3600;
const DAY = 24 * HOUR;
// In uPlot's form: the smallest step, its label, and the labels at a new year, month and day.
const TIME_LABELS = [
  [DAY, "{D} {MMM}", null, null, null, null, null, null, 1],
  [HOUR, "{HH}:{mm}", null, null, "\n{D} {MMM}", null, null, null, 1],
];

function plot(element, data, series, options) {
  const axis = { stroke: () => colour("quiet"), grid: { stroke: () => colour("line"), width: 1 }, ticks: { show: false }, font: "12px system-ui" };
  const unit = (scale) => options.units?.[scale];
  const compact = (scale) => (_, values) => values.map((value) => (value == null ? "" : `${value.toLocaleString("en", { notation: "compact" })}${scale === "percent" ? "%" : ""}`));
  const labelled = (scale) => (!unit(scale) ? {} : { label: unit(scale), labelFont: "12px system-ui", labelSize: 16 });
  const pointed = (drawn) => element.classList.toggle("pointed", drawn.cursor.idx != null);
  const size = () => ({ width: element.clientWidth, height: 220 });
  const chart = new uPlot(
    {
      ...size(),
      series: [{ label: options.tzDate ? "UTC" : "Your time", value: "{WWW} {D} {MMM}, {HH}:{mm}" }, ...series],
      axes: [
        { ...axis, values: TIME_LABELS, incrs: [3 * HOUR, 6 * HOUR, 12 * HOUR, ...[1, 2, 4, 7, 14].map((days) => days * DAY)], grid: { show: false } },
        ...[...new Set(series.map((one) => one.scale))].map((scale, index) => ({ ...axis, ...labelled(scale), scale, values: compact(scale), side: index ? 1 : 3, grid: { ...axis.grid, show: !index } })),
      ],
      ...options,
      hooks: { ...options.hooks, setCursor: [pointed] },
    },
    data,
    element,
  );
  new ResizeObserver(() => chart.setSize(size())).observe(element);
  // A canvas keeps its colours when the device turns dark in the evening.
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => element.isConnected && chart.redraw(false));
}

// One running total, and one more for each currency that has no exchange rate. A day's sum stands at that day's end,
// and the last day's at the time up to which it was counted.
function runningTotals(parts, until) {
  const units = [...new Set(parts.map((part) => part.currency))];
  const starts = parts.map((part) => Date.parse(part.key) / 1000);
  const times = [];
  for (let time = Math.min(...starts); time < until; time += DAY) times.push(time);
  times.push(until);
  const totals = units.map((unit) => times.map((time) => parts.reduce((sum, part, i) => sum + (part.currency === unit && starts[i] < time ? part.amount : 0), 0)));
  return { units, times, totals };
}

function savings(element) {
  const { units, times, totals } = runningTotals(JSON.parse(element.dataset.savings), Date.parse(element.dataset.until) / 1000);
  const series = units.map((label, i) => ({ label, scale: "money", width: 2, stroke: () => colour(LINES[i % LINES.length]), fill: i ? undefined : () => colour("idle") }));
  // The ledger's days are UTC days. The other charts use the browser's zone.
  const tzDate = (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC");
  plot(element, [times, ...totals], series, { tzDate, units: { money: units.join(", ") } });
}

async function activity(element) {
  const chart = await (await fetch(element.dataset.activity)).json();
  const metrics = Object.keys(chart.series);
  if (!metrics.length && !chart.closed.length && !chart.actions.length) {
    element.parentElement.replaceChildren(element.previousElementSibling, Object.assign(document.createElement("p"), { className: "empty", textContent: "It has no metrics that a policy reads." }));
    return;
  }
  const overlay = (drawn) => {
    const { ctx, bbox } = drawn;
    const x = (time) => Math.min(bbox.left + bbox.width, Math.max(bbox.left, drawn.valToPos(time, "x", true)));
    const band = (name, from, until, top, height) => {
      ctx.fillStyle = colour(name);
      ctx.fillRect(x(from), top, Math.max(2 * uPlot.pxRatio, x(until) - x(from)), height);
    };
    ctx.save();
    chart.idle.forEach((span) => band("idle", span.from, span.until, bbox.top, bbox.height));
    chart.closed.forEach((span) => band("closed", span.from, span.until, bbox.top, 8 * uPlot.pxRatio));
    chart.actions.filter((deed) => deed.at >= chart.times[0]).forEach((deed) => band("red", deed.at, deed.at, bbox.top, bbox.height));
    ctx.restore();
  };
  const labels = metrics.map((metric) => capitalised(chart.labels[metric]));
  const series = labels.map((label, i) => ({ label, scale: label.endsWith("%") ? "percent" : "rate", width: 1, stroke: () => colour(LINES[i % LINES.length]) }));
  const scales = { percent: { range: [0, 100] }, rate: { range: (_, least, most) => [0, Math.max(2 * most, 1000)] } };
  plot(element, [chart.times, ...Object.values(chart.series)], series, { scales, units: { rate: series.filter((one) => one.scale === "rate").map((one) => one.label).join(", ") }, hooks: { drawAxes: [overlay] } });
  if (chart.demand) demand(element.parentElement, chart.demand);
}

// Past demand as a percentage of the proposed size, whose limit is the red line.
function demand(card, chart) {
  const title = Object.assign(document.createElement("h2"), { textContent: `Five weeks of demand, against ${chart.proposed}` });
  const element = Object.assign(document.createElement("div"), { className: "chart demand", role: "img", ariaLabel: `The highest sample of each hour, as a percentage of ${chart.proposed}` });
  card.append(title, element);
  const colours = [...LINES, "quiet"];
  const series = Object.keys(chart.series).map((label, i) => ({ label: `${capitalised(label)} %`, scale: "percent", width: 1, stroke: () => colour(colours[i % colours.length]) }));
  const limit = { label: "The new size", scale: "percent", width: 2, dash: [6, 4], stroke: () => colour("red") };
  const scales = { percent: { range: (_, least, most) => [0, 1.1 * most] } };
  plot(element, [chart.times, ...Object.values(chart.series), chart.times.map(() => 100)], [...series, limit], { scales });
}

function draw(within) {
  within.querySelectorAll("[data-savings]").forEach(savings);
  within.querySelectorAll("[data-activity]").forEach(activity);
}

draw(document);
document.addEventListener("replaced", (event) => draw(event.target));
