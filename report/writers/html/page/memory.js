// The section on memory.

const heldColumns = (rows) => [
  report.devices.length > 1 && numberColumn("Device", "device", countWords),
  numberColumn("Count", "count", countWords),
  numberColumn("Bytes", "bytes", bytesWords),
  numberColumn("Live", "live_bytes", bytesWords),
  shareColumn("At the peak", "bytes_at_peak", bytesWords, rows),
];

const seriesCard = (title, series, ...notes) => series.length &&
  card(title, memoryPlot(title, series),
    series.length > 1 && colourKey(series.map(({ name }, i) => ({ name, colour: i }))), notes);

// A pool's contents stand in for the memory that it took from the driver.
function memoryFlameCard() {
  const rows = [...report.allocations.filter((row) => !row.is_pool), ...report.pooled];
  const leaf = (row) => row.noun ?? `${row.function} (${row.kind})`;
  const weight = (label, key) => ({ label, key, rows, leaf, words: bytesWords });
  return flameCard("Who holds it", [
    weight("At the peak", "bytes_at_peak"), weight("Leaked", "leaked_bytes"),
    weight("Ever allocated", "bytes"),
  ], "Width is bytes.");
}

function memorySection() {
  const { series, allocations, pooled, objects } = report;
  const others = processes.filter((each) => each.peak_bytes).length - series.length;
  return [
    seriesCard("In the pool over time", report.pool_series),
    seriesCard(pooled.length ? "Taken from the driver over time" : "Live bytes over time", series,
      others > 0 &&
        caption(`${counted(others, "process", "processes")} with no higher peak not drawn.`)),
    memoryFlameCard(),
    tableCard("In the pool", pooled, [
      stackColumn("From"),
      textColumn("Operator", (row) => row.stack.operator, "code"),
      ...heldColumns(pooled),
    ]),
    tableCard("Allocations", allocations, [
      stackColumn("From"),
      textColumn("Call", "function", "code"),
      textColumn("Kind", "kind"),
      ...heldColumns(allocations),
    ]),
    tableCard("Objects that are still live", objects, [
      stackColumn("From"),
      textColumn("Kind", (row) => spaced(row.kind)),
      numberColumn("Made", "count", countWords),
      numberColumn("Live", "live_count", countWords),
    ]),
  ];
}
