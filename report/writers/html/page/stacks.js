// Call stacks, one at a time and merged into a flame graph.
//
// A stack is {frames, lead}: its frames, innermost first, and the index of the one to show first.
// For row_lead and library_function, see report/model/places.h.

const frameName = (frame) => frame.function ?? frame.address;

function framePlace(frame, shorten = baseName) {
  if (frame.file) return `${shorten(frame.file)}${frame.line ? `:${frame.line}` : ""}`;
  return frame.module ? shorten(frame.module) : "";
}

const frameWords = (frame) => `${frameName(frame)} ${framePlace(frame)}`;
const stackWords = (stack) => stack.frames.slice(stack.lead).map(frameWords).join(" ");

function stackView(stack, remark, asPlace) {
  if (!stack?.frames.length) return null;
  const line = (frame, shorten) =>
    [element("span.place", {}, framePlace(frame, shorten)), " ", frameName(frame)];
  // Rows that share a helper differ only in its callers.
  const [lead, ...outer] = stack.frames.slice(asPlace ? stack.row_lead : stack.lead);
  const calledFrom = outer.filter((frame) => frame.own || !lead.own).slice(0, 3).map((frame) =>
    ` ← ${frame.file ? framePlace(frame) : frameName(frame)}`);
  const callee = asPlace && (stack.library_function ??
    (stack.row_lead !== stack.lead && frameName(stack.frames[stack.lead])));
  return element("details.stack.code", {},
    element("summary", {}, line(lead), remark && quiet(` (${remark})`),
      callee ? element("div.callee", { title: callee }, `→ ${callee}`) :
        quiet(calledFrom.join(""))),
    element("ol", {}, stack.frames.map((frame) =>
      element(frame.own ? "li.own" : "li", {}, line(frame, String)))));
}

const stackColumn = (label, asPlace) => ({
  ...textColumn(label,
    (row) => row.stack && `${stackWords(row.stack)} ${row.stack.library_function ?? ""}`, "wide"),
  show: (_, row) => stackView(row.stack, null, asPlace) ?? quiet(row.place ?? "no stack"),
});

// Outermost first. Without library frames, that is the user's own and the function that they call.
function flameFrames(stack, withLibraries) {
  const frames = stack?.frames ?? [], hasOwn = frames[stack?.lead]?.own;
  const isShown = (frame, i) => frame.own || (i === stack.lead - 1 && !stack.operator);
  return frames.filter((frame, i) => withLibraries || !hasOwn || isShown(frame, i)).reverse();
}

// A weight is {label, rows, key, words(value), leaf(row), first}.
function flameTree(weight, withLibraries) {
  const root = { name: "all", value: 0, children: new Map(), words: weight.words };
  const step = (parent, id, describe) =>
    parent.children.get(id) ??
    parent.children.set(id, { ...describe(), parent, value: 0, children: new Map() }).get(id);
  for (const row of weight.rows.filter((each) => each[weight.key] > 0)) {
    let node = root;
    for (const frame of flameFrames(row.stack, withLibraries))
      node = step(node, frame, () =>
        ({ name: frameWords(frame), place: framePlace(frame, String),
           style: frame.own ? "own" : "" }));
    const operator = row.stack?.operator, leaf = weight.leaf(row);
    if (operator) node = step(node, operator, () => ({ name: operator }));
    node = step(node, leaf, () => ({ name: leaf, style: "call" }));
    for (; node; node = node.parent) node.value += row[weight.key];
  }
  return root;
}

// Callers are above what they call. A click on a frame gives it the whole width.
function drawFlame(flame, root, focus) {
  const ROW_HEIGHT = 22, NARROWEST = 0.002;
  const boxes = [];
  let rows = 0;

  function box(node, depth, left, width, style = "") {
    rows = Math.max(rows, depth + 1);
    const size = root.words(node.value);
    boxes.push(element(`button.${node.style ?? ""}.${style}`, {
      style: `top:${depth * ROW_HEIGHT}px;left:${100 * left}%;width:${100 * width}%`,
      click: () => drawFlame(flame, root, node),
      mousemove: (event) => showTip(event, element("code", {}, node.name), quiet(node.place),
        `${size}, ${shareWords(node.value / root.value)}`),
      mouseleave: hideTip,
    }, width > 0.02 && `${node.name} · ${size}`));
  }

  function subtree(node, depth, left) {
    box(node, depth, left, node.value / focus.value);
    for (const child of [...node.children.values()].sort((a, b) => b.value - a.value)) {
      if (child.value / focus.value < NARROWEST) break;
      subtree(child, depth + 1, left);
      left += child.value / focus.value;
    }
  }

  const callers = [];
  for (let node = focus.parent; node; node = node.parent) callers.unshift(node);
  callers.forEach((node, depth) => box(node, depth, 0, 1, "above"));
  subtree(focus, callers.length, 0);
  refill(flame, boxes).style.height = `${rows * ROW_HEIGHT}px`;
}

function flameCard(title, someWeights, note) {
  const weights = someWeights.filter(({ rows, key }) => rows.some((row) => row[key] > 0));
  if (!weights.length) return null;
  const flame = element("div.flame");
  let chosen = weights.find((weight) => weight.first) ?? weights[0];
  const libraries = element("input", { type: "checkbox", change: draw });
  const buttons = weights.map((weight) =>
    element("button", { click: () => ((chosen = weight), draw()) }, weight.label));

  function draw() {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", weights[i] === chosen));
    const root = flameTree(chosen, libraries.checked);
    drawFlame(flame, root, root);
  }

  const hidesSome = weights.some(({ rows }) =>
    rows.some(({ stack }) => flameFrames(stack).length < stack?.frames.length));
  draw();
  return card(null,
    element("div.controls", {}, element("h3", {}, title),
      hidesSome && element("label.quiet", {}, libraries, " Library frames"), buttons),
    flame,
    caption(`${note} Your own code is orange and the call is blue. ` +
            "Click a frame to zoom in, and a frame above it to zoom out."));
}
