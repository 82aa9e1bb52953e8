// The report of an evaluation.

const scoreNames = { S: "S: seen types", U: "U: masked types", H: "H: harmonic mean" };

function describeRun() {
  const { source, target, external, method, version } = runSettings;
  return [source && target && `Labels from ${source} for ${target}${external ? `, scored on ${external}` : ""}.`,
    method && `Method: ${method}.`, version && `satl ${version}.`].filter(Boolean).join(" ");
}

function addScores() {
  const getScore = (row) => row.H ?? row.U ?? row.S ?? 2;
  const rows = data.types.toSorted((a, b) => getScore(a) - getScore(b));
  const meanings = {
    S: "Mean recall of the types with target labels",
    U: "Mean recall of the types without",
    H: "Harmonic mean of the two, per split",
  };
  const scored = data.types.filter((row) => row.U !== null).sort((a, b) => a.U - b.U);
  const weak = scored.filter((row) => row.U < 0.5).map((row) => `${row.type} (${decimal(row.U)})`);
  const panels = Object.entries(scoreNames).map(([score, title], k) =>
    barPanel(title, rows.map((row) => row[score]), () => palette[k]));
  addSection("scores", "Scores",
    html("p", { class: "eyebrow" }, `Evaluation over ${counted(data.splits.length, "split")} of ${counted(data.types.length, "type")}`),
    html("p", { class: "note run" }, describeRun()),
    html("h1", {}, scored.length === 0 ? "No type was masked"
      : `${scored.length - weak.length} of ${counted(scored.length, "type")} are mostly found when masked`),
    html("p", {}, weak.length > 0 && `Less than half of the cells come back for ${listed(weak)}.`),
    html("div", { class: "cards" }, Object.entries(meanings).map(([score, meaning]) =>
      card(`${score} = ${decimal(data.mean[score], 3)}`, html("small", {}, meaning)))),
    figure({
      id: "type-scores",
      title: "Recall per type",
      caption: "Means over the splits in which the type had target labels (S) and had none (U). The lowest score comes first. Test cells are in brackets.",
    }, rowPanels(rows.map((row) => `${shortened(row.type)} (${whole(row.test_cells)})`), panels)));
}

function confusionPlot(counts) {
  return heatmap({
    rows: data.types.map((row) => row.type),
    columns: data.answers,
    shares: counts.map((row) => row.map((count) => count / (sum(row) || 1))),
    rowTitle: "True type", columnTitle: "Answer", scaleTitle: "Share of the row",
  });
}

function addConfusion() {
  const kinds = ["Masked", "Seen"].filter((kind) => data[kind.toLowerCase()].some((row) => sum(row) > 0));
  if (kinds.length === 0) return;
  const plotOf = (kind) => confusionPlot(data[kind.toLowerCase()]);
  const plot = figure({
    id: "confusion-plot",
    title: "What each type's test cells were called",
    caption: "Cells are summed over the splits in which their type was masked, or seen.",
    controls: choice("Splits", kinds, (kind) => plot.show(plotOf(kind), kind.toLowerCase())),
  }, plotOf(kinds[0]), kinds[0].toLowerCase());
  addSection("confusion", "Confusion", plot);
}

function addSplits() {
  const roles = [["Masked", "masked"], ["Absent from the target", "absent"], ["Absent from the source", "novel"]];
  const columns = [
    ...roles.filter(([, role]) => data.splits.some((row) => row[role])).map(([title, role]) => [title, (row) => row[role], "name"]),
    ...Object.keys(scoreNames).map((score) => [score, (row) => decimal(row[score], 3), "number"])];
  const rows = [...data.splits].sort((a, b) => a.H - b.H);
  addSection("splits", "Splits", html("p", {}, "The lowest H comes first."), table(columns, rows.slice(0, 10)),
    rows.length > 10 && html("details", {}, html("summary", {}, `The other ${rows.length - 10}`), table(columns, rows.slice(10))));
}

document.title = "satl evaluation";
addScores();
addConfusion();
addSplits();
if (Object.keys(runSettings).length > 0) addSection("settings", "Settings", renderSettings());
