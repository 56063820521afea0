// Colours and stacked bars.

const REST_COLOUR = 5;
const colour = (index) => `var(--series-${index})`;
const swatch = (index) => element("i.swatch", { style: `background:${colour(index)}` });
const colourKey = (parts) => element("p.caption.key", {},
  parts.map((part) => element("span", {}, swatch(part.colour), part.name)));

// A part is {name, ms, colour, estimated}. The bar is full at `scale` milliseconds.
function stackedBar(parts, scale) {
  const whole = sum(parts, (part) => part.ms);
  return element("div.bar", { style: `width:${100 * ratio(whole, scale ?? whole)}%` },
    parts.filter((part) => part.ms > 0).map((part) =>
      element("i", {
        style: `flex:${(1000 * part.ms) / whole};background:${colour(part.colour)}`,
        mousemove: (event) =>
          showTip(event, part.name, `${timeWords(part.ms)}, ${shareWords(part.ms / whole)}`),
        mouseleave: hideTip,
      })));
}

function breakdown(parts) {
  const whole = sum(parts, (part) => part.ms);
  const line = (part) => element("tr", {},
    element("td", { title: part.name }, swatch(part.colour), part.name),
    element("td", {}, about(timeWords, "estimated")(part.ms, part)),
    element("td.quiet", {}, shareWords(part.ms / whole)));
  const lines = parts.filter((part) => part.ms > 0).map(line);
  return [stackedBar(parts), element("table.legend", {}, lines)];
}
