// The table of settings, which both reports end with.

// The caller's options replace the fitted values, so that `alpha` stays "auto".
const runSettings = { ...data.settings, ...data.options };

function hasEffect(name) {
  if (name.startsWith("dca_")) {
    return ["projector", "source_projector", "target_projector"].some((key) => runSettings[key] === "dca");
  }
  return name !== "mask" || !runSettings.labelled_types;
}

// After a run of the command, the rows are the flags that repeat it.
function renderSettings(unusedNames = []) {
  const { command, version } = runSettings;
  const omittedNames = ["command", "version", "report", ...unusedNames];
  // Of the model's settings, only the resolved projectors add to the command's options.
  const isListed = (name) => !command || name in data.options || name.endsWith("_projector");
  const rows = Object.entries(runSettings).sort(([a], [b]) => a.localeCompare(b, "en"))
    .filter(([name]) => isListed(name) && hasEffect(name) && !omittedNames.includes(name));
  const formatName = ([name]) => (command ? `--${name.replaceAll("_", "-")}` : name);
  return html("div", { class: "settings" },
    command && html("p", { class: "note" }, `These options of satl ${command} repeat the run in version ${version}.`),
    table([["Setting", formatName], ["Value", ([, value]) => value]], rows));
}
