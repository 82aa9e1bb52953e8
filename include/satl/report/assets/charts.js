// Drawings. They are styled by attributes alone, so that a saved SVG looks the same anywhere.

const ink = "#1c2430";
const soft = "#5b6675";
const rule = "#dde2e8";
const font = "Helvetica, Arial, sans-serif";

// Okabe and Ito's colours for colour-blind readers, then Paul Tol's.
const palette = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288",
  "#ddcc77", "#882255", "#44aa99", "#999933", "#aa4499", "#117733", "#661100"];

// Past the palette's end come its lighter, darker and palest shades.
function getPaletteColour(index) {
  const [blend, weight] = [[0, 0], [255, 0.45], [0, 0.4], [255, 0.68]][Math.floor(index / palette.length) % 4];
  const channels = palette[index % palette.length].match(/\w\w/g).map((digits) => parseInt(digits, 16));
  return `rgb(${channels.map((value) => Math.round(value + weight * (blend - value)))})`;
}

// From a share to a colour. Both scales change steadily in lightness.
const colourScale = (stops) => (share) => {
  const place = Math.min(Math.max(share, 0), 1) * (stops.length - 1);
  const low = Math.min(Math.floor(place), stops.length - 2);
  const mixed = stops[low].map((value, i) => Math.round(value + (place - low) * (stops[low + 1][i] - value)));
  return `rgb(${mixed})`;
};
const blues = colourScale([[240, 245, 250], [158, 202, 225], [49, 130, 189], [8, 48, 107]]);
const viridis = colourScale([[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [200, 224, 32]]);

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${font}`;
const shortTypeNames = abbreviateNames(data.answers ?? data.types);
const shortened = (words) => shortTypeNames.get(words) ?? elideMiddle(words);
const textWidth = (words) => Math.ceil(ruler.measureText(shortened(words)).width);
const widest = (names) => largest(names.map(textWidth));

const toEnd = { "text-anchor": "end" };
const centred = { "text-anchor": "middle" };
const bold = { "font-weight": "bold" };
const small = { "font-size": 11, fill: soft };

// Text whose middle is at the height y.
const text = (x, y, words, style = {}) => svg("text", { x, y: y + 4, ...style }, shortened(words));
const slanted = (x, y, words, style = {}) =>
  text(x, y, words, { transform: `rotate(-45 ${x} ${y})`, ...style });
const slantedSize = (names) => Math.ceil(0.71 * widest(names)) + 16;
// The width of columns that are `step` apart, with their slanted `names`.
const getSlantedExtent = (names, step) => largest(names.map((name, k) => step * (k + 0.5) + slantedSize([name])));
const line = (x1, y1, x2, y2, stroke = rule) => svg("line", { x1, y1, x2, y2, stroke });
const box = (x, y, width, height, fill, ...children) => svg("rect", { x, y, width, height, fill }, children);
const dot = (cx, cy, r, fill, ...children) => svg("circle", { cx, cy, r, fill }, children);
const hint = (words) => svg("title", {}, words);
const moved = (x, y, ...children) => svg("g", { transform: `translate(${x} ${y})` }, children);

function drawing(width, height, ...children) {
  const style = { "font-family": font, "font-size": 12, fill: ink };
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...style },
    box(0, 0, width, height, "#fff"), children);
}

// 120 wide and 44 high.
function colourBar(title, scale, low, high) {
  const steps = Array.from({ length: 30 }, (_, i) => box(4 * i, 17, 4.5, 9, scale(i / 29)));
  return [text(0, 6, title, small), steps, text(0, 36, low, small), text(120, 36, high, { ...small, ...toEnd })];
}

// Round values from 0 to `most` or just beyond.
function ticksTo(most) {
  const power = 10 ** Math.floor(Math.log10((most || 1) / 3));
  const step = power * [1, 2, 5, 10].find((factor) => 3 * factor * power >= most);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => Number((i * step).toPrecision(3)));
}

// Vertical grid lines with their values below.
const grid = (ticks, place, top, bottom, format = String) =>
  ticks.map((tick) => [line(place(tick), top, place(tick), bottom),
    text(place(tick), bottom + 10, format(tick), { ...small, ...centred })]);

// `shares` has a row of values from 0 to 1 for each of the `rows`.
function heatmap({ rows, columns, shares, rowTitle, columnTitle, scaleTitle }) {
  // With many columns, the cells are narrow and show percentages.
  const isCompact = columns.length > 24;
  const [across, down] = isCompact ? [20, 18] : [34, 24];
  const left = Math.max(widest(rows), textWidth(rowTitle) + 8) + 10;
  const top = slantedSize(columns) + 22;
  const bottom = top + down * rows.length;
  const cells = shares.map((row, i) => row.map((share, k) => share >= 0.005 && [
    box(left + across * k, top + down * i, across, down, blues(share),
      hint(`${rows[i]}, ${columns[k]}: ${decimal(share)}`)),
    text(left + across * (k + 0.5), top + down * (i + 0.5), isCompact ? String(Math.round(100 * share)) : decimal(share),
      { ...centred, "font-size": 11, fill: share > 0.6 ? "#fff" : ink, "pointer-events": "none" })]));
  const right = left + across * columns.length;
  return drawing(Math.max(left + getSlantedExtent(columns, across), left + 130), bottom + 56,
    text(left, 8, columnTitle, bold), text(left - 8, top - 10, rowTitle, { ...bold, ...toEnd }),
    box(left, top, right - left, bottom - top, blues(0)), cells,
    rows.map((name, i) => [text(left - 8, top + down * (i + 0.5), name, toEnd),
      line(left, top + down * i, right, top + down * i, "#fff")]),
    columns.map((name, k) => [slanted(left + across * (k + 0.5), top - 8, name),
      line(left + across * k, top, left + across * k, bottom, "#fff")]),
    moved(left, bottom + 12, colourBar(scaleTitle, blues, "0", isCompact ? "100%" : "1")));
}

// Panels side by side that share their rows. A panel has a title, ticks, their format, and
// draw(row, place, y), where `place` turns a value into x.
function rowPanels(rows, panels, panelWidth = 220) {
  const [top, down, gap] = [24, 22, 44];
  const left = widest(rows) + 14;
  const bottom = top + down * rows.length;
  return drawing(left + (panelWidth + gap) * panels.length - 14, bottom + 22,
    rows.map((name, i) => text(left - 12, top + down * (i + 0.5), name, toEnd)),
    panels.map(({ title, ticks, format, draw }, k) => {
      const place = (value) => (panelWidth * value) / ticks.at(-1);
      return moved(left + (panelWidth + gap) * k, 0,
        text(0, 9, title, bold), grid(ticks, place, top, bottom, format),
        rows.map((_, i) => draw(i, place, top + down * (i + 0.5))));
    }));
}

// A panel of bars from 0 to 1. A null value has none.
const barPanel = (title, values, colourOf) => ({
  title,
  ticks: [0, 0.5, 1],
  draw(i, place, y) {
    const end = place(values[i] ?? 0);
    return [box(0, y - 7, end, 14, colourOf(i)), text(end + 4, y, decimal(values[i]), small)];
  },
});
