// Dot plots of both species' markers, side by side.

const dotStep = 19;
const dotColour = (share) => blues(0.15 + 0.85 * share);
const dotRadius = (share) => 8 * Math.sqrt(share);

// A block is a population with the source type that faces it: its name, else the likeliest one.
// With `showsRunnersUp`, up to two more blocks face it with its next candidates.
function markerBlocks(row, count, showsRunnersUp) {
  const candidates = row.odds.filter(([type]) => type < data.sourceTypes).sort((a, b) => b[1] - a[1]);
  const first = row.type === none ? candidates[0]?.[0] : row.type;
  const isDoubtful = showsRunnersUp && source.markers.length > 0 && row.probability < data.sure;
  const runnersUp = candidates.filter(([type]) => isDoubtful && type !== first)
    .filter(([, probability], rank) => rank === 0 || (rank === 1 && probability >= 0.05));
  const makeBlock = (type, name) => {
    const markers = { source: markersOf(source, type, count), target: markersOf(target, row.group, count) };
    const height = dotStep * Math.max(1, markers.source.length, markers.target.length) + 8;
    return { name, own: { source: type, target: row.group }, markers, height };
  };
  return [makeBlock(first, populationName(row)),
    ...runnersUp.map(([type, probability]) => makeBlock(type, `or ${shortened(typeName(type))} (${decimal(probability)})`))];
}

function markerRow(species, columns, marker, y) {
  const means = species.groups.map(({ group }) => marker.mean[group]);
  const lowest = Math.min(...means);
  const range = largest(means) - lowest || 1;
  return [
    text(-8, y, marker.gene, { ...toEnd, "font-style": "italic" }),
    columns.map(({ group, name }, k) => marker.detection[group] > 1 &&
      dot(dotStep * (k + 0.5), y, dotRadius(marker.detection[group] / 100).toFixed(1),
        dotColour((marker.mean[group] - lowest) / range),
        hint(`${marker.gene} in ${name}: ${marker.detection[group]}% of cells, mean ${decimal(marker.mean[group] / 100)}`)))];
}

// One species' half. Each block's own column is tinted.
function markerPanel(species, columns, blocks, top) {
  const names = columns.map((group) => group.name);
  const left = widest(blocks.flatMap((block) => block.markers[species.role].map((marker) => marker.gene))) + 12;
  const rows = blocks.map(({ own, markers, start, height }) => {
    const column = columns.findIndex(({ group }) => group === own[species.role]);
    return [
      column >= 0 && filled(box(dotStep * column, start, dotStep, height, typeColour(columns[column].type)), { opacity: 0.16 }, []),
      markers[species.role].map((marker, i) => markerRow(species, columns, marker, start + 4 + dotStep * (i + 0.5)))];
  });
  const content = moved(left, 0, text(-left, 8, species === source ? "Source" : "Target", bold),
    text(54 - left, 8, species.name, { fill: soft }),
    names.map((name, k) => slanted(dotStep * (k + 0.5), top - 8, name)), rows);
  return { content, width: Math.max(left + getSlantedExtent(names, dotStep), 66 + textWidth(species.name)) };
}

function markerPlot({ rows, isOverview }) {
  const shown = [source, target].filter((species) => species.markers.length > 0);
  const blocks = rows.flatMap((row) => markerBlocks(row, isOverview ? 4 : Infinity, !isOverview));
  const columns = shown.map((species) => selectMarkerColumns(species, blocks));
  const top = slantedSize(columns.flat().map((group) => group.name)) + 22;
  let bottom = top;
  for (const block of blocks) {
    block.start = bottom;
    bottom += block.height;
  }
  const left = Math.ceil(1.1 * widest(blocks.map((block) => block.name))) + 14;
  const panels = shown.map((species, k) => markerPanel(species, columns[k], blocks, top));
  const right = left + sum(panels.map((panel) => panel.width));
  const sizes = [0.25, 0.5, 1].map((share, i) =>
    [dot(8 + 52 * i, 26, dotRadius(share), soft), text(20 + 52 * i, 26, percent(share), small)]);
  return drawing(Math.max(right, 330), bottom + 58,
    blocks.map(({ name, start }) => [line(0, start, right - 16, start), text(0, start + 4 + dotStep / 2, name, bold)]),
    line(0, bottom, right - 16, bottom),
    panels.map(({ content }, k) => moved(left + k * panels[0].width, 0, content)),
    moved(0, bottom + 12, colourBar("Mean expression", dotColour, "lowest", "highest")),
    moved(160, bottom + 12, text(0, 6, "Cells with a count", small), sizes));
}

let showMarkers;

function addMarkers() {
  const views = listMarkerViews();
  if (views.length === 0 || (source.markers.length === 0 && target.markers.length === 0)) return;
  const update = () => plot.show(markerPlot(views[menu.selectedIndex]), views[menu.selectedIndex].name);
  const menu = html("select", { "aria-label": "Population", change: update }, views.map(({ name }) => html("option", {}, name)));
  const plot = figure({
    id: "marker-plot",
    title: "Each population's markers, beside those of its source type",
    caption: "The tinted column is the group whose markers the rows are. An unknown population faces the likeliest source type, and a doubtful one, chosen alone, also its runners-up. Of many groups, the columns are those that express these genes most. Colour is the mean of log(1 + counts per 10,000), scaled per gene.",
    controls: menu,
  });
  update();
  showMarkers = (row) => {
    menu.selectedIndex = views.findIndex((view) => !view.isOverview && view.rows[0] === row);
    update();
    plot.scrollIntoView();
    menu.focus({ preventScroll: true });
  };
  addSection("markers", "Markers",
    html("p", {}, "Markers are found in each species alone, and their names play no part in that. ",
      data.orthologs ? "Orthologs were given for the labels, so related genes on both sides are no independent check."
        : "Related genes on both sides support a label."),
    plot);
}
