// The flags of quality control, with the limits that applied.

const formatShare = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 3 }).format;
const formatMinGenes = (limit) => (limit > 0 ? `under ${whole(Math.ceil(limit))} genes` : null);

// `formatLimit` returns null for a limit that is off. JSON has null for an infinite limit.
const qualityFlags = [
  { key: "no_values", heading: "No counts", formatLimit: () => "no counts" },
  { key: "empty_droplet", heading: "Empty droplets", formatLimit: formatMinGenes },
  { key: "few_genes", heading: "Few genes", formatLimit: formatMinGenes },
  { key: "many_genes", heading: "Many genes", formatLimit: (limit) => (limit > 0 ? `over ${whole(Math.floor(limit))} genes` : null) },
  { key: "mitochondrial", heading: "Mitochondrial", formatLimit: (limit) => (limit !== null && limit < 1 ? `over ${formatShare(limit)} mitochondrial counts` : null) },
];

const hasMitochondrialCounts = (species) =>
  species.flagged.mitochondrial > 0 || (species.quality[2] ?? []).flat().some((share) => share > 0);

// The flags that could apply to a species, each with its cell count and its criterion.
const getActiveFlags = (species) => qualityFlags
  .filter(({ key }) => key !== "mitochondrial" || hasMitochondrialCounts(species))
  .map(({ key, formatLimit }) => ({ key, cells: species.flagged[key] ?? 0, criterion: formatLimit(species.limits[key]) }))
  .filter(({ criterion }) => criterion !== null);

function formatFlagCount(species, key) {
  const flag = getActiveFlags(species).find((active) => active.key === key);
  if (!flag) return key === "empty_droplet" ? "0" : "not applied";
  return key === "no_values" ? whole(flag.cells) : `${whole(flag.cells)} (${flag.criterion.replace(/ (genes|mito.*)$/, "")})`;
}

// A warning if the flags add up to over a fifth of the cells, else null.
function describeFlaggedCells(species) {
  const flags = getActiveFlags(species).filter(({ cells }) => cells > 0);
  if (5 * sum(flags.map(({ cells }) => cells)) <= species.cells) return null;
  const counts = flags.map(({ key, cells, criterion }) =>
    `${whole(cells)} ${key === "empty_droplet" ? "as empty droplets" : `for ${criterion}`}`);
  return `of ${whole(species.cells)} ${species.role} cells, it flagged ${listed(counts)}. The fit used none of those, so check the limits.`;
}
