// Cell counts that equal those of labels.csv.

const countCells = (predicate) => sum(data.labelCounts.filter(predicate).map((entry) => entry.cells));
const countStatus = (status) => countCells((entry) => entry.status === status);
const countLabel = (label) => countCells((entry) => entry.label === label);

// A usable cell's label is empty if its confidence is below `data.minConfidence`.
const hasEmptyLabel = (entry) => entry.label === "" && entry.status !== "unusable";

// The labels that the user gave to cells of a population. Those of other types are listed apart.
function formatGivenLabels({ group, type }) {
  const entries = data.labelCounts.filter((entry) => entry.group === group && entry.status === "given");
  const matchingCount = entries.find((entry) => entry.label === typeName(type))?.cells ?? 0;
  const others = entries.filter((entry) => entry.label !== typeName(type)).sort((a, b) => b.cells - a.cells);
  const otherCount = sum(others.map((entry) => entry.cells));
  const description = others.length === 1 && others[0].label.length <= 20 ? others[0].label : "other types";
  return [whole(matchingCount), others.length > 0 && html("small",
    { title: listed(others.map((entry) => `${whole(entry.cells)} ${entry.label}`)) },
    ` + ${whole(otherCount)} as ${description}`)];
}

function renderLabelCounts() {
  const labels = [...new Set(data.labelCounts.map((entry) => entry.label))].sort((a, b) => countLabel(b) - countLabel(a));
  const renderLabel = (label) => {
    const type = data.types.indexOf(label);
    return type === none ? label || "(empty)" : withSwatch(type);
  };
  const statusColumns = ["given", "named", "ambiguous", "unknown", "unusable"].filter((status) => countStatus(status) > 0)
    .map((status) => [status, (label) => whole(countCells((entry) => entry.label === label && entry.status === status)), "number"]);
  return html("details", { id: "label-counts" }, html("summary", {}, "Cells per label and status, as in labels.csv"),
    table([["Label", renderLabel], ["Cells", (label) => whole(countLabel(label)), "number"], ...statusColumns], labels));
}
