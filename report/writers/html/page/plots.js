// Plots over time: memory, and what the device and the host were doing.

function timeTickStep(span) {
  const unit = span > 3 * 3600000 ? 3600000 : span > 300000 ? 60000 : 1;
  const power = 10 ** Math.floor(Math.log10(span / unit / 8));
  return unit * power * [1, 2, 5, 10].find((factor) => span / (unit * power * factor) <= 8);
}

function ticksBetween(from, to, step) {
  const first = Math.ceil(from / step), count = Math.floor(to / step) - first + 1;
  return Array.from({ length: count }, (_, i) => (first + i) * step);
}

const rounded = (words) => words.replace(/^\d+\.\d+/, Number);
const PLOT_LEFT = 68, PLOT_TOP = 10;
const axisLabel = (y, words) =>
  shape("text", { x: PLOT_LEFT - 8, y: y + 4, "text-anchor": "end" }, words);

// `draw(x)` gives the shapes above `bottom`, and `describe(ms)` the lines of the tip.
function timePlot({ label, from, to, bottom, draw, describe }) {
  const plot = shape("svg", { class: "plot", height: bottom + 24, role: "img",
                              "aria-label": label });
  const frame = element("div", {}, plot), span = to - from || 1;

  function drawAt(width) {
    const right = width - 28, x = (ms) => PLOT_LEFT + ((right - PLOT_LEFT) * (ms - from)) / span;
    const cursor =
      shape("line", { class: "cursor", y1: PLOT_TOP, y2: bottom, visibility: "hidden" });
    plot.onmousemove = (event) => {
      const pointed = event.clientX - plot.getBoundingClientRect().left;
      const at = Math.min(right, Math.max(PLOT_LEFT, pointed));
      const ms = from + (span * (at - PLOT_LEFT)) / (right - PLOT_LEFT);
      fill(cursor, { x1: at, x2: at, visibility: "visible" }, []);
      showTip(event, quiet(`at ${timeWords(ms)}`), ...describe(ms));
    };
    plot.onmouseleave = () => (cursor.setAttribute("visibility", "hidden"), hideTip());
    plot.setAttribute("viewBox", `0 0 ${width} ${bottom + 24}`);
    // Late in a long run, the ticks of a short window would all read the same.
    const origin = from > 20 * span ? from : 0;
    const step = timeTickStep(span) * (width < 600 ? 2 : 1);
    const tickWords = (ms) =>
      (origin && !ms ? timeWords(origin) : (origin ? "+" : "") + rounded(timeWords(ms)));
    refill(plot, draw(x), cursor, ticksBetween(from - origin, to - origin, step).map((ms) =>
      shape("text", { x: x(origin + ms), y: bottom + 19, "text-anchor": "middle" },
        tickWords(ms))));
  }

  // Drawn again at each width, so that its text keeps its size.
  drawAt(1100);
  new ResizeObserver(() => drawAt(frame.clientWidth)).observe(frame);
  return frame;
}

// A series is {name, start_ms, from_ms, end_ms, step_ms, most: [bytes], final_bytes}. Its points
// count from start_ms, and are shown from from_ms. Nothing is allocated or freed after the last.
function bytesAt(series, ms) {
  if (ms < series.from_ms || ms > series.end_ms) return null;
  return series.most[Math.floor((ms - series.start_ms) / series.step_ms)] ?? series.final_bytes;
}

function outline(series, x, y) {
  const edge = (i) => Math.min(series.start_ms + i * series.step_ms, series.end_ms);
  const steps = series.most.map((bytes, i) =>
    (edge(i + 1) > series.from_ms ? `V${y(bytes)}H${x(edge(i + 1))}` : ""));
  return `M${x(series.from_ms)} ${y(0)}${steps.join("")}` +
    `V${y(series.final_bytes)}H${x(series.end_ms)}`;
}

function memoryPlot(label, allSeries) {
  const bottom = 190, to = most(allSeries, (series) => series.end_ms);
  const from = Math.min(...allSeries.map((series) => series.from_ms));
  const peak = most(allSeries, (series) => most(series.most, (bytes) => bytes));
  const byteStep = 2 ** Math.max(0, Math.ceil(Math.log2(peak / 5)));
  const ceiling = Math.max(1, Math.ceil(peak / byteStep)) * byteStep;
  const y = (bytes) => bottom - ((bottom - PLOT_TOP) * bytes) / ceiling;
  const draw = (x) => [
    ticksBetween(0, ceiling, byteStep).map((bytes) => [
      shape("line", { class: "grid", x1: x(from), x2: x(to), y1: y(bytes), y2: y(bytes) }),
      axisLabel(y(bytes), rounded(bytesWords(bytes))),
    ]),
    allSeries.map((series, i) => [
      shape("path", { d: `${outline(series, x, y)}V${y(0)}Z`, fill: colour(i),
                      opacity: 0.2 / allSeries.length }),
      shape("path", { class: "series", d: outline(series, x, y), fill: "none", stroke: colour(i),
                      "stroke-width": 1.5 }),
    ]),
  ];
  const describe = (ms) => allSeries.map((series, i) =>
    [swatch(i), allSeries.length > 1 && `${series.name}: `, bytesWords(bytesAt(series, ms))]);
  return timePlot({ label, from, to, bottom, draw, describe });
}

// A lane is {name, parts}, and a part {name, colour, value(bin)}. Its values are shares of the
// lane's height, unless the lane has `words` for them: then the highest fills it.
function laneShapes(lane, bins, x, bottom, height) {
  const totalOf = (bin) => sum(lane.parts, (part) => part.value(bin));
  const full = lane.words ? most(bins, totalOf) || 1 : 1, below = bins.map(() => 0);
  const box = (part, bin, i) => {
    const size = (height * (part.value(bin) ?? 0)) / Math.max(full, totalOf(bin));
    below[i] += size;
    const from = x(bin.from);
    return size > 0 ? `M${from} ${bottom - below[i]}H${x(bin.to)}v${size}H${from}Z` : "";
  };
  const left = x(bins[0].from), width = x(bins.at(-1).to) - left;
  return [
    shape("rect", { class: "lane", x: left, y: bottom - height, width, height }),
    axisLabel(bottom - height / 2, lane.name),
    lane.parts.map((part) => shape("path", { fill: colour(part.colour),
      d: bins.map((bin, i) => box(part, bin, i)).join("") })),
  ];
}

function activityPlot(bins, lanes, steady) {
  const HEIGHT = 54, GAP = 8, top = PLOT_TOP + (steady ? 16 : 0);
  const laneBottom = (i) => top + HEIGHT + i * (HEIGHT + GAP);
  const bottom = laneBottom(lanes.length - 1);
  const steadyShapes = (x) => {
    const from = x(steady.from), to = x(steady.to);
    return [
      shape("path", { class: "steady", d: `M${from} ${bottom}V${top - 6}H${to}V${bottom}` }),
      shape("text", { x: Math.min((from + to) / 2, x(bins.at(-1).to) - 14), y: top - 11,
                      "text-anchor": "middle" }, "steady phase"),
    ];
  };
  const draw = (x) => [
    lanes.map((lane, i) => laneShapes(lane, bins, x, laneBottom(i), HEIGHT)),
    steady && steadyShapes(x),
  ];
  const describe = (ms) => {
    const bin = bins.find((each) => ms <= each.to) ?? bins.at(-1);
    return lanes.flatMap((lane) => lane.parts.filter((part) => part.value(bin) >= 0.0005)
      .map((part) =>
        [swatch(part.colour), `${part.name}: ${(lane.words ?? shareWords)(part.value(bin))}`]));
  };
  return timePlot({ label: "Activity over time", from: bins[0].from, to: bins.at(-1).to, bottom,
                    draw, describe });
}
