// The sections on where the time went.

const inProgressSection = () => tableCard("", report.in_progress, [
  stackColumn("Where"),
  textColumn("Call", "name", "code"),
  report.in_progress.some((row) => row.rank !== null) && idColumn("Rank", "rank"),
  idColumn("Thread", "tid"),
  numberColumn("For", "for_ms", timeWords),
]);

function deviceParts() {
  const timed = [
    ...kernels.map((row) => ({ ...row, name: row.short_name })),
    ...transfers.map((row) => ({ ...row, name: `${spaced(row.direction)} transfers` })),
  ].map(({ name, time_ms: ms, estimated }) => ({ name, ms, estimated }))
    .filter((part) => part.ms > 0).sort((a, b) => b.ms - a.ms);
  const rest = timed.length > REST_COLOUR + 1 ? timed.splice(REST_COLOUR) : [];
  if (rest.length)
    timed.push({ name: counted(rest.length, "other"), ms: sum(rest, (part) => part.ms),
                 estimated: rest.some((part) => part.estimated) });
  return timed.map((part, i) => ({ ...part, colour: i }));
}

function activityCard() {
  const bins = report.activity;
  if (bins.length < 2) return null;
  const ofDevice = (ms, bin) => ratio(Math.min(ms, bin.device_ms), bin.device_ms);
  const causes = bins[0].cause_ms.map((_, i) => ({ name: report.time_parts[i],
    colour: PART_COLOURS[i], value: (bin) => ratio(bin.cause_ms[i], bin.host_ms) }));
  const perSecond = (key) => (bin) => (1000 * bin[key]) / (bin.to - bin.from);
  const fastest = most(bins, perSecond("launches"));
  const used = (part) => bins.some((bin) => part.value(bin) >= 0.001);
  const lanes = [
    { name: "device", parts: [
      { name: "kernels", colour: 0, value: (bin) => ofDevice(bin.busy_ms, bin) },
      { name: "transfers", colour: 2,
        value: (bin) => ofDevice(Math.max(0, bin.active_ms - bin.busy_ms), bin) }] },
    { name: "host", parts: causes },
    { name: "launches", words: unitWords.per_second,
      parts: [{ name: "launches", colour: REST_COLOUR, value: perSecond("launches") }] },
  ].filter((lane) => lane.parts.some((part) => bins.some((bin) => part.value(bin) !== null)))
    .map((lane) => ({ ...lane, parts: lane.parts.filter(used) }));
  return card("Over time", activityPlot(bins, lanes, !isWindow && report.steady),
    colourKey(lanes.flatMap((lane) => lane.parts)),
    caption("Where its lane is empty, the device is idle, and the host is in its own code or in " +
            "other calls.",
      fastest > 0 && ` Launches reach ${unitWords.per_second(fastest)}.`,
      kernelsEstimated && " Device time is estimated from a sample."));
}

function timeSection() {
  const onDevice = deviceParts();
  return [
    element("div.columns", {},
      card("On the host", breakdown(hostParts(report.time_ms)),
        report.threads.length > 1 && caption("In the threads that submit work",
          processes.length > 1 ? ", summed over processes." : ".")),
      card("On the device",
        onDevice.length ? breakdown(onDevice) : quiet("No command was timed."))),
    activityCard(),
  ];
}

// The time of a line that says most about what bounds the run.
const LINE_TIME = { kernels: "device_ms", host: "idle_ms" }[verdict.bound];
const lineTime = report.places.some((row) => row[LINE_TIME] > 0) ? LINE_TIME : "host_ms";

function linesCard() {
  const rows = report.places;
  const has = (key) => rows.some((row) => row[key] > 0);
  const words = (flag) => (ms, row) => (ms === 0 ? "" : about(timeWords, flag)(ms, row));
  const time = (label, key, flag) =>
    has(key) && { ...shareColumn(label, key, words(flag), rows), first: key === lineTime };
  return tableCard("By line", rows, [
    stackColumn("Where", true),
    textColumn("Call", "name", "code"),
    numberColumn("Calls", "count", about(countWords, "guessed")),
    has("bytes") && numberColumn("Bytes", "bytes", (bytes) => (bytes ? bytesWords(bytes) : "")),
    time("In the call", "host_ms", "guessed"),
    has("waiting_ms") && numberColumn("Waiting", "waiting_ms", words("guessed")),
    time("On the device", "device_ms", "estimated"),
    time("Idle before", "idle_ms", "estimated"),
  ], caption("Waiting is the part of a call spent behind earlier commands. Idle before is the " +
             "time for which the device had nothing to do until this line's command."));
}

const sampledCard = () => tableCard("The host's own code, from samples", report.sampled_lines, [
  stackColumn("Where"),
  textColumn("State", "state"),
  shareColumn("Time", "time_ms", about(timeWords), report.sampled_lines),
  shareColumn("Device idle", "idle_ms", about(timeWords), report.sampled_lines),
]);

function timeFlameCard() {
  const ofLines = (label, key, flag) => ({ label, key, rows: report.lines, leaf: (row) => row.name,
    words: report.lines.some((row) => row[flag]) ? about(timeWords) : timeWords,
    first: key === lineTime });
  return flameCard("By stack", [
    ofLines("On the device", "device_ms", "estimated"),
    ofLines("Device idle", "idle_ms", "estimated"),
    ofLines("In calls", "host_ms", "guessed"),
    { label: "Host, sampled", key: "time_ms", rows: report.samples, words: about(timeWords),
      leaf: (row) => row.call ?? `(${[row.state, row.place].filter(Boolean).join(" ")})` },
  ], "Width is time.");
}

const linesSection = () => [linesCard(), sampledCard(), timeFlameCard()];

const threadsSection = () => report.threads.length > processes.length &&
  tableCard("", report.threads, [
    processes.length > 1 && idColumn("Pid", "pid"),
    { ...idColumn("Thread", "tid"),
      show: (tid, row) => (row.threads > 1 ? `${countWords(row.threads)} in turn` : String(tid)) },
    textColumn("Name", "name", "code"),
    numberColumn("Submitted", "submissions", countWords),
    numberColumn("Since its first call", "wall_ms", timeWords),
    hostTimeColumn(report.threads),
  ], hostKey());

const stepsSection = () => report.steps.filter((steps) => steps.count).map((steps) =>
  element("div.tiles", {},
    tile("Steps", countWords(steps.count)),
    tile("Median", timeWords(steps.median_ms)),
    tile("95th percentile", timeWords(steps.p95_ms)),
    tile("Launches a step", countWords(steps.kernel_submissions)),
    tile("Copied a step", bytesWords(steps.bytes_transferred)),
    tile("Allocated a step", bytesWords(steps.bytes_allocated))));
