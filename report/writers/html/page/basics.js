// Elements, and numbers as a person reads them.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  // Strings become text nodes: nothing from a profile is ever parsed as markup.
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

// element("td.code.wide", {title: "...", click: listener}, children...)
function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  return fill(node, attributes, children);
}

function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const refill = (node, ...children) => (node.replaceChildren(), fill(node, {}, children));
const card = (title, ...children) =>
  element("div.card", {}, title && element("h3", {}, title), children);
const caption = (...children) => element("p.caption", {}, children);
const tile = (label, words) => element("div.card", {}, quiet(label), element("b", {}, words));
const quiet = (text) => element("span.quiet", {}, text);

const tip = document.body.appendChild(element("div.tip", { hidden: "" }));

function showTip(event, ...lines) {
  refill(tip, lines.filter(Boolean).map((line) => element("div", {}, line)));
  tip.hidden = false;
  tip.style.left = "0";
  const left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24);
  tip.style.left = `${Math.max(0, left)}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
}

function hideTip() {
  tip.hidden = true;
}

const sum = (rows, valueOf) => rows.reduce((total, row) => total + (valueOf(row) ?? 0), 0);
const most = (rows, valueOf) => rows.reduce((top, row) => Math.max(top, valueOf(row) ?? 0), 0);
const ratio = (part, whole) => (part === null || !whole ? null : part / whole);
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
const spaced = (key) => key.replaceAll("_", " ");

// What was not measured is null, and shows as a dash.
const measured = (words) => (value) => ((value ?? null) === null ? "–" : words(value));
// Marks an estimate: every value, or that of a row in which `flag` is set.
const about = (words, flag) => (value, row) =>
  (value && (!flag || row[flag]) ? "about " : "") + words(value);
const threeDigits = (value) => value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

const countWords = measured((count) => grouped.format(count));
const shareWords = measured((share) => `${(100 * share).toFixed(1)}%`);
const counted = (count, one, many = `${one}s`) =>
  `${countWords(count)} ${count === 1 ? one : many}`;

const bytesWords = measured((bytes) => {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let unit = 0;
  for (; bytes >= 1024 && unit < units.length - 1; unit++) bytes /= 1024;
  return `${unit ? threeDigits(bytes) : Math.round(bytes)} ${units[unit]}`;
});

const timeWords = measured((ms) => {
  const seconds = Math.round(ms / 1000), minutes = Math.round(ms / 60000);
  const twoDigits = (value) => String(value % 60).padStart(2, "0");
  if (ms === 0) return "0";
  if (ms < 0.0009995) return `${Math.round(ms * 1e6)} ns`;
  if (ms < 0.9995) return `${threeDigits(ms * 1000)} µs`;
  if (ms < 999.5) return `${threeDigits(ms)} ms`;
  if (ms < 99950) return `${threeDigits(ms / 1000)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${twoDigits(seconds)}s`;
  return `${Math.floor(minutes / 60)}h ${twoDigits(minutes)}m`;
});

const unitWords = {
  count: countWords,
  bytes: bytesWords,
  ms: timeWords,
  percent: measured((percent) => shareWords(percent / 100)),
  ratio: measured((value) => value.toFixed(3)),
  per_second: measured((rate) => `${rate < 100 ? threeDigits(rate) : countWords(rate)} /s`),
  gb_s: measured((rate) => `${threeDigits(rate)} GB/s`),
};
