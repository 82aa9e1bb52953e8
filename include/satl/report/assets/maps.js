// The two maps, and their colours, names and legends.

const tooltip = document.body.appendChild(html("div", { class: "tooltip", hidden: "" }));

// The cells of all species in a map, mixed so that neither hides the other.
function cellsOf(map) {
  const cells = [source, target].flatMap(({ role }) => (map[role]?.x ?? []).map((x, i) => {
    const { y, name, group, type, confidence, hasEmptyLabel } = map[role];
    return { role, x, y: y[i], name: name[i], group: group[i], type: type[i], confidence: confidence[i],
      isUnlabelled: hasEmptyLabel?.[i] === 1 };
  }));
  cells.forEach((cell, i) => { cell.layer = i % 8; });
  return cells;
}

const inSource = (cell) => cell.role === "source";
const emptyLabel = { name: "empty label", colour: "#c9ced6", rank: -1, isScattered: true };
const ofType = (cell) => ({ name: typeName(cell.type), colour: typeColour(cell.type), rank: typeRank.get(cell.type) });

// Each way to colour gives a cell's category. Those of a higher rank are drawn on top.
const colourings = {
  Label: (cell) => (cell.isUnlabelled ? emptyLabel : ofType(cell)),
  "Best guess": ofType,
  Species: (cell) => ({ name: formatSpecies(inSource(cell) ? source : target), colour: inSource(cell) ? "#44aa99" : "#882255", rank: inSource(cell) ? 0 : 1 }),
  Population: (cell) => (cell.group === none ? { name: "none", colour: grey, rank: Infinity }
    : { name: `#${cell.group + 1}`, colour: getPaletteColour(cell.group), rank: cell.group }),
  Confidence(cell) {
    const step = Math.round(20 * cell.confidence);
    return inSource(cell) ? { name: "source", colour: rule, rank: -21 } : { name: step, colour: viridis(step / 20), rank: -step };
  },
};

function categoriesOf(cells, colouring) {
  const categories = new Map();
  for (const cell of cells) {
    const category = colourings[colouring](cell);
    if (!categories.has(category.name)) categories.set(category.name, { ...category, cells: [] });
    categories.get(category.name).cells.push(cell);
  }
  return [...categories.values()].sort((a, b) => a.rank - b.rank);
}

// The cell nearest to a point, with its distance.
function nearestCell(cells, x, y) {
  let best = { distance: Infinity };
  for (const cell of cells) {
    const distance = Math.hypot(cell.x - x, cell.y - y);
    if (distance < best.distance) best = { cell, distance };
  }
  return best;
}

// Each category's name on its cells, where there is room.
function directLabels(categories, toScreen, mapSize) {
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const placed = [];
  for (const { name, cells } of categories) {
    const { cell } = nearestCell(cells, median(cells.map((c) => c.x)), median(cells.map((c) => c.y)));
    const [middle, level] = toScreen(cell);
    const half = 0.55 * textWidth(name) + 3;
    const x = Math.min(Math.max(middle, half), mapSize - half);
    const free = (y) => y > 8 && y < mapSize - 8 &&
      placed.every((other) => Math.abs(other.x - x) > other.half + half || Math.abs(other.y - y) > 13);
    // A name would hide a small group, so it stands beside it.
    const y = (cells.length < 60 ? [-14, 14] : [0, -14, 14]).map((shift) => level + shift).find(free);
    if (y !== undefined && middle > 0 && middle < mapSize) placed.push({ name, x, y, half });
  }
  const halo = { stroke: "#fff", "stroke-width": 3.5, "stroke-linejoin": "round", opacity: 0.85 };
  return [halo, {}].map((style) => placed.map(({ name, x, y }) => text(x, y, name, { ...centred, ...bold, ...style })));
}

// Entries flow in lines below the map. Choosing one fades the others.
function mapLegend(categories, chosen, choose, mapSize) {
  let [x, y] = [0, 0];
  const entries = categories.map(({ name, colour }) => {
    const width = textWidth(name) + 28;
    if (x > 0 && x + width > mapSize + 14) [x, y] = [0, y + 20];
    x += width;
    return filled(moved(x - width, y + 8, box(0, -10, width - 8, 20, "#fff"), dot(5, 0, 5, colour), text(14, 0, name)), {
      role: "button", tabindex: 0, "aria-pressed": name === chosen, "aria-label": name,
      opacity: chosen === null || name === chosen ? 1 : 0.4,
      click: () => choose(name),
      keydown(event) {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        choose(name);
      },
    }, []);
  });
  return { entries, height: y + 20 };
}

function describeCell(cell) {
  const details = inSource(cell) ? formatSpecies(source)
    : `${cell.group === none ? "no population" : `population #${cell.group + 1}`}, confidence ${decimal(cell.confidence)}`;
  return [cell.name, `${cell.isUnlabelled ? "empty label, best guess " : ""}${typeName(cell.type)}`, details];
}

function showCell(cell, event) {
  tooltip.hidden = !cell;
  if (!cell) return;
  tooltip.textContent = describeCell(cell).join("\n");
  tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 16)}px`;
  tooltip.style.top = `${event.clientY + 14}px`;
}

let targetMap;

function showTypicalCell({ typical }) {
  const cell = targetMap.cells[typical.sampleIndex];
  targetMap.reset();
  targetMap.highlightCell(cell, cell.name === typical.name ? "" : `${typical.name} is not in the map's sample. Its nearest neighbour is `);
  targetMap.figure.scrollIntoView();
  targetMap.plot.focus({ preventScroll: true });
}

function addMaps() {
  const { ownMap, commonMap } = data;
  const drawn = ownMap.target.x.length;
  const sampled = drawn < target.cells - countStatus("unusable")
    ? ` It shows ${whole(drawn)} of ${counted(target.cells, "cell")}: rare populations whole, common ones thinned.` : "";
  const listLabelColourings = (map) => (map.target.hasEmptyLabel.includes(1) ? ["Label", "Best guess"] : ["Label"]);
  targetMap = new CellMap(ownMap, [...listLabelColourings(ownMap), "Population", "Confidence"], {
    id: "target-map",
    title: "The target in its own space",
    caption: (ownMap.given ? "Your embedding." : "t-SNE of the target's features, which know nothing of labels or of the source.") +
      ` A real type should hold together here.${sampled}`,
  });
  const maps = [targetMap, new CellMap(commonMap, ["Species", ...listLabelColourings(commonMap), "Confidence"], {
    id: "common-map",
    title: "Both species in the common space",
    caption: ["t-SNE of a sample of each species. ",
      html("b", {}, "This space is fitted to the guesses, so a wrong name overlaps as well as a right one."),
      " Judge a name by its markers."],
  })];
  addSection("maps", "Maps",
    html("p", { class: "note" }, "Point at or tap a cell to name it, or choose a legend entry to single it out. ",
      "Double-click, pinch or Ctrl+scroll to zoom, then drag. On the keyboard, the arrows pan and name cells, + and − zoom, and Escape resets."),
    html("div", { class: "pair" }, maps.map((map) => map.figure)));
  const resize = () => maps.forEach((map) => map.resize());
  resize();
  addEventListener("resize", resize);
}
