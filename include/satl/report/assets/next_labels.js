// The top rows of next_labels.csv, each with its evidence and the table rows that answer it.

const quoteCsvField = (text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

// A text field for the population's type, and the rows of a label table that give it that type.
function renderAnswerRows(question, index) {
  const keys = question.clusters.length > 0 ? question.clusters : question.typicalCells;
  const noun = question.clusters.length > 0 ? "cluster" : "typical cell";
  const rows = html("textarea", { readonly: "", rows: Math.min(5, keys.length), "aria-label": "Rows for the label table" });
  const updateRows = ({ target: { value } }) => {
    const label = value.trim();
    rows.value = label === "" ? "" : keys.map((key) => `${quoteCsvField(key)},${quoteCsvField(label)}\n`).join("");
  };
  const listId = `source-types-${index}`;
  return html("details", { class: "answer-rows" },
    html("summary", {}, `Label its ${counted(keys.length, noun)}`),
    html("label", {}, "Type ", html("input", { list: listId, input: updateRows })),
    html("datalist", { id: listId }, data.types.map((value) => html("option", { value }))),
    rows);
}

function renderNextLabel(question, index) {
  const row = populations.find(({ group }) => group === question.group);
  const candidates = question.candidates.map(({ name, probability }) => `${name} (${decimal(probability)})`);
  return html("li", {},
    html("b", {}, populationName(row)), ` (${counted(row.cells, "cell")}): ${candidates.join(" or ")}`,
    renderEvidence(row), renderAnswerRows(question, index));
}

function renderNextLabels() {
  return data.nextLabels.length > 0 && html("div", { id: "next-labels" },
    html("h3", {}, "Label next"),
    html("p", { class: "note" }, "These labels are expected to remove the most doubt; next_labels.csv has the whole ranking. " +
      "If you recognise a population, add its rows to your label table and run again. Population numbers change between runs."),
    html("ol", {}, data.nextLabels.map(renderNextLabel)));
}
