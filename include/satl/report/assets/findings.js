// The headline and the cards: types that had no label in the target, graded by their probability.

const minLikelyProbability = 0.5;

// NaN unless the labeller estimated it.
const counterpartShare = Number.parseFloat(data.settings.counterpart_share);
const lacksCounterparts = counterpartShare < 0.5;

function gradeProbability(probability) {
  if (!data.weighed) return "unrated";
  if (lacksCounterparts || probability < minLikelyProbability) return "guess";
  return probability < data.sure ? "likely" : "found";
}

const findings = typeOrder.filter((type) => cellsOfType[type] > 0 && data.given[type] === 0).map((type) => {
  const rows = populations.filter((row) => row.type === type);
  const probability = sum(rows.map((row) => row.probability * row.cells)) / cellsOfType[type];
  return { type, rows, probability, grade: gradeProbability(probability) };
}).sort((a, b) => b.probability - a.probability);

function formatFindings() {
  const describeGrade = (grade, prefix, noun) => {
    const names = findings.filter((finding) => finding.grade === grade).map(({ type }) => typeName(type));
    const isShort = names.length <= 3 && names.join("").length <= 60;
    return names.length > 0 && `${prefix} ${isShort ? listed(names) : counted(names.length, noun)}`;
  };
  const hasFound = findings.some(({ grade }) => grade === "found");
  const guessCount = sum(findings.filter(({ grade }) => grade === "guess").map(({ rows }) => rows.length));
  const unknownCount = populations.filter((row) => row.type === none).length;
  const sentence = [
    describeGrade("unrated", "predicted", "further type"),
    describeGrade("found", "found", "further type"),
    describeGrade("likely", hasFound ? "probably also" : "probably found", hasFound ? "other type" : "further type"),
    guessCount > 0 && `no reliable name for ${counted(guessCount, "population")}`,
    unknownCount > 0 && counted(unknownCount, "unknown population"),
  ].filter(Boolean).join("; ") || "found no type beyond those you labelled";
  return sentence[0].toUpperCase() + sentence.slice(1);
}

function renderHeadline() {
  if (!lacksCounterparts) return html("h1", {}, formatFindings());
  const percentage = Math.min(49, Math.round(100 * counterpartShare));
  return [html("h1", {}, `Only ${percentage}% of the target's cells have a counterpart in the source`),
    html("p", { class: "warning" }, "The source may be of another tissue, or lack most of these types. Treat every predicted name as a guess.")];
}

function renderFinding({ type, rows, probability, grade }) {
  const qualifier = { likely: "Probably", guess: "Only a guess" }[grade];
  const emptyCount = countCells((entry) => hasEmptyLabel(entry) && rows.some((row) => row.group === entry.group));
  const node = card([qualifier && html("small", {}, qualifier, " "), withSwatch(type)],
    html("span", { class: "count" }, counted(countLabel(typeName(type)), "cell")),
    data.weighed && `, probability ${decimal(probability)}`,
    emptyCount > 0 && html("small", {}, `Best guess for ${counted(emptyCount, "cell")} with no label`),
    html("small", {}, geneList(rows[0].group, 4)));
  node.classList.add(grade);
  return node;
}

function renderFindings() {
  const maxVisibleCount = 12;
  const cards = findings.map(renderFinding);
  const hiddenCards = cards.splice(maxVisibleCount);
  return [cards.length > 0 && html("h3", {}, "Types that had no label in the target"),
    html("div", { class: "cards" }, cards),
    hiddenCards.length > 0 && html("details", {}, html("summary", {}, counted(hiddenCards.length, "more type")),
      html("div", { class: "cards" }, hiddenCards))];
}
