// The names, order and colours of types and populations, the same in every figure.

const none = -1;
const grey = "#9aa3ad";
const typeName = (type) => (type === none ? "unknown" : data.types[type]);
const populationName = (row) => `${shortened(typeName(row.type))} #${row.group + 1}`;

const cellsOfType = data.types.map((_, type) =>
  sum(data.populations.filter((row) => row.type === type).map((row) => row.cells)));

// The target's commonest types come first, and get the most distinct colours.
const typeOrder = [...data.types.keys()].sort((a, b) =>
  cellsOfType[b] - cellsOfType[a] || (data.source.sizes[b] ?? 0) - (data.source.sizes[a] ?? 0));
const typeRank = new Map([...typeOrder, none].map((type, rank) => [type, rank]));
const typeColour = (type) => (type === none ? grey : getPaletteColour(typeRank.get(type)));
const withSwatch = (type) =>
  [html("span", { class: "swatch", style: `background: ${typeColour(type)}` }), typeName(type)];

const populations = [...data.populations].sort((a, b) =>
  typeRank.get(a.type) - typeRank.get(b.type) || b.cells - a.cells);

// Each species with its groups in order: the source's types, the target's populations.
const source = {
  ...data.source,
  role: "source",
  groups: typeOrder.filter((type) => data.source.sizes[type] > 0)
    .map((type) => ({ group: type, type, name: typeName(type) })),
};
const target = {
  ...data.target,
  role: "target",
  groups: populations.map((row) => ({ ...row, name: populationName(row) })),
};

const formatSpecies = ({ role, name }) => (name ? `${role}: ${elideMiddle(name, 36)}` : role);

// A population's other candidates as [type, probability], the likeliest first.
const getRunnersUp = (row) => [...row.odds, [none, row.unknown]]
  .filter(([type, probability]) => type !== row.type && probability >= 0.05)
  .sort((a, b) => b[1] - a[1]);

const markersOf = (species, group, count) => (species.markers[group] ?? []).slice(0, count);
