// The data that report/writers/html/data.c writes, ready for the sections.

const report = JSON.parse(document.getElementById("data").textContent);
for (const stack of report.stacks) stack.frames = stack.frames.map((i) => report.frames[i]);
for (const table of Object.values(report).filter(Array.isArray))
  for (const row of table) if (row?.stack !== undefined) row.stack = report.stacks[row.stack];
report.devices.forEach((device, index) => (device.index = index));

const { processes, kernels, transfers, verdict: [verdict] } = report;
const total = Object.fromEntries(report.summaries.flatMap((summary) => summary.fields)
  .map((field) => [field.key, field.value]));
const isWindow = report.window_start_ms > 0;
const kernelsEstimated = kernels.some((row) => row.estimated);
const apiColumn = report.apis.length > 1 && textColumn("API", "api");
const distinct = (rows, key) => [...new Set(rows.map((row) => row[key]))];

// In the order of report.time_parts. Own code, the last, is grey.
const PART_COLOURS = [4, 1, 2, 3, 6, 0, REST_COLOUR];
const hostParts = (times) =>
  times.map((ms, i) => ({ name: report.time_parts[i], ms, colour: PART_COLOURS[i] }));
const hostKey = () => colourKey(hostParts(report.time_ms).filter((part) => part.ms > 0));

function hostTimeColumn(rows) {
  const whole = (row) => sum(row.time_ms, (ms) => ms), longest = most(rows, whole);
  return { ...textColumn("Host time", whole, "wide"),
           show: (_, row) => stackedBar(hostParts(row.time_ms), longest) };
}
