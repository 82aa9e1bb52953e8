// A figure's current drawing as a standalone SVG file.

// `variant` names what the figure's controls have selected, and may be empty.
function prepareSvgExport(content, { id, title, variant }) {
  const heading = variant ? `${title}: ${variant}` : title;
  const headingHeight = 28;
  const boldWidthFactor = 1.12;
  const width = Math.max(content.width.baseVal.value, Math.ceil(boldWidthFactor * ruler.measureText(heading).width));
  const root = drawing(width, content.height.baseVal.value + headingHeight,
    svg("text", { x: 0, y: 15, ...bold }, heading),
    moved(0, headingHeight, content.cloneNode(true)));
  root.prepend(hint(heading));
  const fileStem = `${id} ${variant}`.match(/[\p{L}\p{N}_+-]+/gu).join("-");
  return { root, fileStem };
}
