// What was found, how sure that is, and what to check.

const geneList = (group, count, species = target) =>
  html("span", { class: "genes" }, markersOf(species, group, count).map((marker) => marker.gene).join(", "));

const rivalsOf = (row) => getRunnersUp(row).map(([type, probability]) => `${typeName(type)} (${decimal(probability)})`);

const isStray = (entry) => entry.group === none && entry.status !== "unusable";
const strayCells = countCells(isStray);

// The population's markers above those of its candidates in the source, and links to the figures.
function renderEvidence(row) {
  const candidates = [row.type, ...getRunnersUp(row).map(([type]) => type)].filter((type) => type !== none).slice(0, 3);
  const lines = [[target, row.group, "Its markers"], ...candidates.map((type) => [source, type, `Source ${shortened(typeName(type))}`])]
    .filter(([species, group]) => markersOf(species, group, 1).length > 0);
  return html("div", { class: "evidence" },
    lines.map(([species, group, name]) => html("div", {}, `${name}: `, geneList(group, 6, species))),
    lines.length > 0 && html("button", { class: "show-markers", click: () => showMarkers(row) }, "Compare markers"),
    row.typical && html("button", { class: "show-cell", click: () => showTypicalCell(row) }, `Show its typical cell, ${row.typical.name}`));
}

function populationChecks(row) {
  const rivals = rivalsOf(row);
  const doubt = `has probability ${decimal(row.probability)}` +
    (rivals.length > 0 ? `, against ${listed(rivals, 3)}.` : ".");
  const remarks = [
    row.type === none ? "fits no source type. It may be a new type, doublets or damaged cells."
      : row.probability < data.sure && doubt,
    row.batch !== null && `comes almost only from the batch ${row.batch}.`,
    2 * row.flagged > row.cells && `is mostly flagged by quality control (${percent(row.flagged / row.cells)}).`,
  ].filter(Boolean);
  return remarks.length === 0 ? []
    : [[html("b", {}, populationName(row)), ` (${counted(row.cells, "cell")}) ${remarks.join(" It ")}`,
      !data.nextLabels.some(({ group }) => group === row.group) && renderEvidence(row)]];
}

function thingsToCheck() {
  const most = 4;
  const emptyCount = countCells(hasEmptyLabel);
  const byPopulation = [...populations].sort((a, b) => b.cells - a.cells).flatMap(populationChecks);
  const missed = data.selfCheck.filter((row) => row.named !== row.type).map((row) => `${row.type} became ${row.named}`);
  const renamed = data.synonyms.filter((row) => row.from !== row.to).map((row) =>
    `${row.from} resembles ${row.to}${data.weighed ? ` (${decimal(row.probability)})` : ""}`);
  const about = (topic, words) => [html("b", {}, `${topic}: `), words];
  return [
    ...[source, target].map(describeFlaggedCells).map((warning) => warning && about("Quality control", warning)),
    !data.weighed && findings.length > 0 &&
      about("No probabilities", "this method does not say how sure a name is, so check each by its markers."),
    strayCells > 0.01 * target.cells &&
      about("No population", `${counted(strayCells, "cell")} (${percent(strayCells / target.cells)}) are near none. Look for them on the map.`),
    emptyCount > 0 && about("Empty labels", `${counted(emptyCount, "cell")} with a confidence below ${data.minConfidence}. ` +
      "Their best guess is in the “predicted” column of labels.csv."),
    ...byPopulation.slice(0, most),
    byPopulation.length > most && html("details", {}, html("summary", {}, counted(byPopulation.length - most, "smaller population")),
      html("ul", {}, byPopulation.slice(most).map((item) => html("li", {}, item)))),
    missed.length > 0 && about("Self-check", `with their labels hidden in turn, ${listed(missed)}. A type without labels can be misnamed in the same way.`),
    data.disputed > 0 && about("Your labels", `the model disputes ${whole(data.disputed)}. They are kept, and listed in disputed.csv.`),
    renamed.length > 0 && about("Names that the source lacks", `${listed(renamed)}. To merge them, see label_map_draft.csv.`),
    data.mixedClusters.length > 0 && about("Clusters of several types", `${listed(data.mixedClusters)}; see clusters.csv.`),
  ].filter(Boolean);
}

function populationTable() {
  const meter = (share) => html("span", { class: share < data.sure ? "meter doubtful" : "meter" },
    html("span", { style: `width: ${percent(share)}` }));
  // The cells of no population have rows too, so that the rows add up to the target.
  const otherRows = [["unknown", isStray], ["unusable", (entry) => entry.status === "unusable"]]
    .map(([status, contains]) => ({ group: none, type: none, status, contains, cells: countCells(contains) }))
    .filter((row) => row.cells > 0);
  const countEmpty = (row) => countCells((entry) => entry.label === "" && (row.contains?.(entry) ?? entry.group === row.group));
  return html("div", { id: "population-table" }, table([
    ["Label", (row) => (row.status === "unusable" ? "–" : withSwatch(row.type)), "name"],
    data.weighed && ["Probability", (row) => (row.group === none ? "–" : [decimal(row.probability), meter(row.probability)])],
    ["Status", (row) => row.status],
    ["Population", (row) => (row.group === none ? "none" : `#${row.group + 1}`), "number"],
    ["Cells", (row) => whole(row.cells), "number"],
    countLabel("") > 0 && ["Empty label", (row) => whole(countEmpty(row)), "number"],
    ["Your labels", (row) => (row.status === "unusable" ? "0" : formatGivenLabels(row))],
    target.markers.length > 0 && ["Top markers", (row) => geneList(row.group, 4), "name"],
  ].filter(Boolean), [...populations, ...otherRows]));
}

function addAnswer() {
  const meanings = { given: "labelled by you", named: "named", ambiguous: "ambiguous", unknown: "unknown", unusable: "unusable" };
  const counts = Object.entries(meanings).filter(([status]) => countStatus(status) > 0)
    .map(([status, meaning]) => `${whole(countStatus(status))} ${meaning}`);
  const checks = thingsToCheck();
  addSection("answer", "Answer",
    html("p", { class: "eyebrow" }, `Labels from ${source.name} for ${target.name}`),
    renderHeadline(),
    html("p", {}, `${counted(target.cells, "cell")}: ${listed(counts)}.`),
    renderFindings(),
    renderNextLabels(),
    html("h3", {}, "What to check"),
    html("ul", { class: checks.length > 0 ? "checks" : "checks clear" },
      (checks.length > 0 ? checks : ["Nothing stands out."]).map((item) => html("li", {}, item))),
    html("h3", {}, "Populations"),
    populationTable(),
    renderLabelCounts(),
    data.notFound.length > 0 && html("p", { class: "note" }, `Source types not found: ${listed(data.notFound, 30)}.`));
}
