// The settings, and a paragraph for a paper's methods.

const projectorPhrases = {
  pca: "principal components of log expression",
  seurat: "principal components of scaled log expression",
  lsi: "components of latent semantic indexing (a truncated SVD of TF-IDF values, without its first component)",
  lpp: "locality preserving projections",
  scetm: "topics of an embedded topic model (scETM)",
  dca: "latent features of a deep count autoencoder (DCA)",
};

const methodPhrases = {
  discover: "Target populations were cut from cluster trees. They were named jointly, by how the correlations of their pseudobulks " +
    "(without genes, the distances of their features) match those of the source's types, averaged over several partitions.",
  paper: "Unlabelled target cells were named by SATL's two-step pseudo-labelling.",
  supervised: "Unlabelled target cells took the type with the nearest centre in the common space.",
};

function featureSentence(species) {
  const projector = runSettings[`${species.role}_projector`];
  const kind = species.screened ? projectorPhrases[projector] : "precomputed features";
  const genes = species.screened && projector !== "lsi" && runSettings.variable_genes;
  const excluded = runSettings[`${species.role}_exclude_genes`] ?? runSettings.exclude_genes;
  const criteria = getActiveFlags(species).filter(({ key }) => key !== "no_values")
    .map(({ key, cells, criterion }) => `${criterion} (${counted(cells, key === "empty_droplet" ? "empty droplet" : "cell")})`);
  return [
    `The ${species.role} (${[species.name, counted(species.cells, "cell")].filter(Boolean).join(", ")}) was represented by ` +
      `${species.features} ${kind ?? "features"}${genes ? `, from at most ${whole(genes)} variable genes` : ""}.`,
    excluded && `Genes that match ${excluded} were excluded.`,
    species.screened && criteria.length > 0 && `Quality control left cells out of the fit for ${listed(criteria)}.`,
  ].filter(Boolean).join(" ");
}

function methodsParagraph() {
  const { version, method, alpha, balance, seed } = data.settings;
  const labelledTypes = data.given.filter((cells) => cells > 0).length;
  const alignment = [`α = ${alpha}${runSettings.alpha === "auto" ? ", chosen by cross-validation" : ""}`,
    Number(balance) > 0 && `${balance} cells per type`].filter(Boolean).join("; ");
  return [
    `Cell-type labels were transferred with satl${version ? ` ${version}` : ""}, which builds on species-agnostic transfer learning (SATL; Park, Muttray and Hauschild, 2024).`,
    featureSentence(source), featureSentence(target),
    `The source had ${counted(data.sourceTypes, "type")}; in the target, ${labelledTypes === 0 ? "no cell"
      : `${counted(countStatus("given"), "cell")} of ${counted(labelledTypes, "type")}`} came with a label.`,
    methodPhrases[method],
    data.orthologs && "Homologs were given, as one more term of the same posterior.",
    data.minConfidence > 0 && `Cells with a confidence below ${data.minConfidence} were left without a label.`,
    `The species were aligned in ${counted(data.axes, "dimension")} by cross-domain structure preserving projection (${alignment}).`,
    target.markers.length > 0 && "Markers were ranked by Cohen's d against the groups of other types, as three parts its mean and one part its minimum.",
    seed && `The random seed was ${seed}.`,
  ].filter(Boolean).join(" ");
}

function addMethods() {
  const unused = [source, target].filter((species) => !species.screened).map(({ role }) => `${role}_projector`);
  addSection("settings", "Settings and methods", html("div", { class: "pair" },
    html("div", {}, html("p", { class: "methods" }, methodsParagraph())), renderSettings(unused)));
}
