// The match between populations and types, quality control and the self-check.

function addMatch() {
  if (!data.weighed) return;
  const types = [...typeOrder, none];
  const shares = populations.map((row) => {
    const odds = new Map([...row.odds, [none, row.unknown]]);
    return types.map((type) => odds.get(type) ?? 0);
  });
  addSection("match", "Match", figure({
    id: "match-plot",
    title: "The probability of each name for each population",
    caption: "A row sums to 1, or 100%. Where a row is spread over several columns, compare the markers.",
  }, heatmap({
    rows: populations.map(populationName),
    columns: [...typeOrder.map(typeName), "none of them"],
    shares, rowTitle: "Population", columnTitle: "Type", scaleTitle: "Probability",
  })));
}

function qualityPlot(species) {
  const compact = new Intl.NumberFormat("en-US", { notation: "compact" }).format;
  const share = new Intl.NumberFormat("en-US", { style: "percent", maximumFractionDigits: 2 }).format;
  const statistics = [["Counts per cell", compact], ["Genes per cell", compact], ["Mitochondrial share", share]];
  const panels = statistics.flatMap(([title, format], k) => {
    const boxes = species.groups.map(({ group }) => species.quality[k][group]);
    const most = largest(boxes.flat());
    const draw = (i, place, y) => {
      const [low, first, median, third, high] = boxes[i].map(place);
      return [line(low, y, high, y, soft), box(first, y - 6, third - first, 12, typeColour(species.groups[i].type)),
        line(median, y - 8, median, y + 8, ink)];
    };
    return most > 0 ? [{ title, format, draw, ticks: ticksTo(most) }] : [];
  });
  return rowPanels(species.groups.map((group) => group.name), panels, 240);
}

function addQuality() {
  const screened = [target, source].filter((species) => species.quality.length > 0);
  if (screened.length === 0) return;
  const named = (name) => screened.find((species) => species.role === name.toLowerCase());
  const plot = figure({
    id: "quality-plot",
    title: "Library size by group",
    caption: "Median, quartiles, and 5th to 95th percentile. A population that stands out here may be doublets or damaged cells, not a type.",
    controls: choice("Species", ["Target", "Source"].filter(named), (name) => plot.show(qualityPlot(named(name)), formatSpecies(named(name)))),
  }, qualityPlot(screened[0]), formatSpecies(screened[0]));
  addSection("quality", "Quality control",
    html("p", {}, "Flagged cells are not fitted on. In the target they still get a label, unless they have no counts or are empty droplets."),
    table([
      ["Data", (species) => `${species.name} (${species.role})`],
      ["Cells", (species) => whole(species.cells), "number"],
      ...qualityFlags.map(({ key, heading }) => [heading, (species) => formatFlagCount(species, key), "number"]),
    ], screened),
    plot);
}

function addSelfCheck() {
  const rows = data.selfCheck;
  if (rows.length === 0) {
    addSection("self-check", "Self-check", html("p", {}, "Not run. It needs three types that are labelled in both species."));
    return;
  }
  const back = rows.filter((row) => row.named === row.type).length;
  const recalls = barPanel("Recall", rows.map((row) => row.recall), (i) => typeColour(data.types.indexOf(rows[i].type)));
  addSection("self-check", "Self-check",
    html("p", {}, "Each type that you labelled was hidden in turn, as if it had to be found. ",
      html("b", {}, `${back} of ${rows.length} came back under their own name.`)),
    html("div", { class: "pair" },
      figure({ id: "self-check-plot", title: "Cells that got their hidden label back" },
        rowPanels(rows.map((row) => row.type), [recalls], 250)),
      table([
        ["Hidden type", (row) => row.type],
        ["Cells", (row) => whole(row.cells), "number"],
        ["Most were named", (row) => (row.named === row.type ? row.named : html("b", {}, row.named))],
        ["Confidence", (row) => decimal(row.confidence), "number"],
      ], rows)));
}
