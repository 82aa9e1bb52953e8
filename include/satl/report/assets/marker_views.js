// Which populations and columns the marker plot shows, so that it fits the page with many types.

const maxOverviewRowCount = 10;
const maxColumnCount = 14;

// Overviews of each type's largest population and of the unknown ones, then each population alone.
function listMarkerViews() {
  const rows = populations.filter((row, i) => row.type === none || row.type !== populations[i - 1]?.type);
  const pageCount = Math.ceil(rows.length / maxOverviewRowCount);
  const pageSize = Math.ceil(rows.length / pageCount);
  const overviews = Array.from({ length: pageCount }, (_, page) => ({
    name: pageCount === 1 ? "Overview" : `Overview ${page + 1} of ${pageCount}`,
    rows: rows.slice(page * pageSize, (page + 1) * pageSize),
    isOverview: true,
  }));
  return [...overviews, ...populations.map((row) => ({ name: populationName(row), rows: [row], isOverview: false }))];
}

// The groups that `blocks` belong to, and then those that express their markers most.
function selectMarkerColumns(species, blocks) {
  const markers = blocks.flatMap((block) => block.markers[species.role]);
  const maxMeans = markers.map((marker) => Math.max(1, ...marker.mean));
  const computePriority = ({ group }) => (blocks.some((block) => block.own[species.role] === group) ? Number.MAX_VALUE
    : sum(markers.map((marker, i) => (marker.mean[group] / maxMeans[i]) ** 2)));
  const selected = new Set(species.groups.map((column) => ({ column, priority: computePriority(column) }))
    .sort((a, b) => b.priority - a.priority).slice(0, maxColumnCount).map(({ column }) => column));
  return species.groups.filter((column) => selected.has(column));
}
