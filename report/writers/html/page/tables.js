// Tables that sort and filter. Only the first rows are in the document, so length costs little.

const FIRST_ROWS = 12, MORE_ROWS = 200;

// A column is {label, value(row), show(value, row), style, first}. Rows sort by `value`, and start
// out sorted by the column that has `first`.
const reader = (key) => (typeof key === "function" ? key : (row) => row[key]);
const numberColumn = (label, key, words) => ({ label, value: reader(key), show: words });
const idColumn = (label, key) => ({ ...numberColumn(label, key, measured(String)), ascends: true });
const textColumn = (label, key, style = "text") =>
  ({ label, value: reader(key), show: (text) => text ?? "–", style });
const nameColumn = (label, key) => ({
  ...textColumn(label, key, "code.wide"),
  show: (name) => element("div.clipped", { title: name }, name),
});

// A number, and a bar for its share of the column's sum.
function shareColumn(label, key, words, rows) {
  const whole = sum(rows, reader(key));
  return numberColumn(label, key, (value, row) => [
    words(value, row),
    element(value > 0 ? "span.share" : "span.share.empty",
      { title: shareWords(ratio(value, whole)) },
      element("i", { style: `width:${100 * ratio(value, whole)}%` })),
  ]);
}

function sortedRows(rows, column, descending) {
  const order = (a, b) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return ((a > b) - (a < b)) * (descending ? -1 : 1);
  };
  return rows.map((row) => [column.value(row) ?? null, row])
    .sort(([a], [b]) => order(a, b))
    .map(([, row]) => row);
}

function matchingRows(rows, columns, wanted) {
  const texts = columns.filter((column) => column.style);
  const matches = (row) =>
    texts.some((column) => String(column.value(row) ?? "").toLowerCase().includes(wanted));
  return wanted ? rows.filter(matches) : rows;
}

// Columns that are false are left out.
function tableCard(title, rows, someColumns, ...footer) {
  if (!rows.length) return null;
  const columns = someColumns.filter(Boolean);
  const body = element("tbody"), more = element("div.controls");
  let ordered = rows, wanted = "", limit = FIRST_ROWS;

  const cell = (column, row) =>
    element(`td.${column.style ?? ""}`, {}, column.show(column.value(row), row));

  function draw() {
    const matching = matchingRows(ordered, columns, wanted), shown = matching.slice(0, limit);
    refill(body, shown.map((row) => element("tr", {}, columns.map((column) => cell(column, row)))));
    const found = counted(matching.length, wanted ? "matching row" : "row");
    more.style.display = shown.length === rows.length ? "none" : "";
    refill(more,
      shown.length < matching.length &&
        element("button.more", { click: () => ((limit += MORE_ROWS), draw()) }, "Show more"),
      quiet(`${countWords(shown.length)} of ${found}`));
  }

  function sortBy(column, heading) {
    const now = heading.getAttribute("aria-sort");
    const descending = now ? now === "ascending" : !column.style && !column.ascends;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    ordered = sortedRows(rows, column, descending);
    draw();
  }

  function filterBy(event) {
    wanted = event.target.value.trim().toLowerCase();
    limit = FIRST_ROWS;
    draw();
  }

  const headings = columns.map((column) =>
    element(`th.${column.style ?? ""}`, { click: (event) => sortBy(column, event.currentTarget) },
      element("button", {}, column.label)));
  const filter = rows.length > FIRST_ROWS &&
    element("input",
      { type: "search", placeholder: "Filter", "aria-label": "Filter", input: filterBy });
  const first = columns.findIndex((column) => column.first);
  if (first >= 0) {
    headings[first].setAttribute("aria-sort", "descending");
    ordered = sortedRows(rows, columns[first], true);
  }
  draw();
  return card(null,
    (title || filter) && element("div.controls", {}, title && element("h3", {}, title), filter),
    element("div.scroll", {},
      element("table", {}, element("thead", {}, element("tr", {}, headings)), body)),
    more, footer);
}

// Pairs of a label and its value.
function factsTable(facts) {
  return element("table.facts", {},
    facts.map((fact) => element("tr", {}, fact.map((text) => element("td", {}, text)))));
}
