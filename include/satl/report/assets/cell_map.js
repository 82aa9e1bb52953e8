// A map of cells, with hover and zoom.

class CellMap {
  view = { x: 0, y: 0, zoom: 1 };
  size = 0;
  // The legend entry that is singled out, with its cells. It outlasts a change of colouring.
  selection = null;
  highlightedCell = null;
  cursor = null;
  marks = svg("g", { "pointer-events": "none" });
  plot = svg("svg", { class: "plot" },
    svg("rect", { width: "100%", height: "100%", fill: "#fff", stroke: rule, "stroke-width": 2 }), this.marks);
  status = html("p", { class: "note status", role: "status" });

  constructor(map, colouringNames, description) {
    this.cells = cellsOf(map);
    const button = (label, name, click) => html("button", { "aria-label": name, click }, label);
    const controls = [
      choice("Colour by", colouringNames, (name) => this.colourBy(name)),
      html("span", { class: "buttons" },
        button("+", "Zoom in", () => this.zoomBy(2)), button("−", "Zoom out", () => this.zoomBy(0.5)),
        button("Reset", "Reset the view", () => this.reset()))];
    this.figure = figure({ ...description, controls, status: this.status, kind: "map" });
    this.colouring = colouringNames[0];
    listenToMapInput(this);
  }

  // The map is drawn at the width that it gets, so that its text keeps its size.
  resize() {
    const size = Math.max(260, Math.floor(this.figure.clientWidth));
    if (size === this.size) return;
    this.size = size;
    filled(this.plot, { width: size, height: size }, []);
    this.colourBy(this.colouring);
  }

  reset() {
    Object.assign(this, { view: { x: 0, y: 0, zoom: 1 }, selection: null, highlightedCell: null, cursor: null });
    this.status.textContent = "";
    this.colourBy(this.colouring);
  }

  highlightCell(cell, prefix = "") {
    this.highlightedCell = cell;
    this.status.textContent = cell ? prefix + describeCell(cell).join(" · ") : "";
    this.drawCells();
  }

  // Cells lie within ±10.
  get scale() { return (this.view.zoom * this.size) / 22; }

  toScreen = ({ x, y }) => [this.size / 2 + this.scale * (x - this.view.x), this.size / 2 - this.scale * (y - this.view.y)];

  pointOf(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.marks.getScreenCTM().inverse());
    return { x: this.view.x + (x - this.size / 2) / this.scale, y: this.view.y - (y - this.size / 2) / this.scale };
  }

  // The point `fixed` stays where it is on the screen.
  zoomBy(factor, fixed = this.view) {
    const zoom = Math.min(Math.max(this.view.zoom * factor, 1), 64);
    const shrink = this.view.zoom / zoom;
    this.moveTo(fixed.x + (this.view.x - fixed.x) * shrink, fixed.y + (this.view.y - fixed.y) * shrink, zoom);
  }

  moveTo(x, y, zoom) {
    const within = (value) => Math.min(Math.max(value, 11 / zoom - 11), 11 - 11 / zoom);
    this.view = { x: within(x), y: within(y), zoom };
    this.drawCells();
  }

  colourBy(colouring) {
    Object.assign(this, { colouring, categories: categoriesOf(this.cells, colouring) });
    const { size, selection } = this;
    const chosen = selection?.colouring === colouring ? selection.name : null;
    const toggle = (name) => {
      const { cells } = this.categories.find((category) => category.name === name);
      this.selection = name === chosen ? null : { colouring, name, cells: new Set(cells) };
      this.colourBy(colouring);
    };
    const { entries, height } = colouring === "Confidence"
      ? { entries: colourBar("Confidence of the target's label", viridis, "0", "1"), height: 44 }
      : mapLegend(this.categories, chosen, toggle, size);
    const remark = selection && chosen === null && text(0, height + 10, `Only ${shortened(selection.name)}`, bold);
    const focusedName = this.figure.querySelector("svg :focus")?.getAttribute("aria-label");
    this.drawCells();
    this.figure.show(drawing(size, size + 10 + height + (remark ? 20 : 0), this.plot, moved(0, size + 10, entries, remark)),
      `by ${colouring.toLowerCase()}${selection ? `, only ${shortened(selection.name)}` : ""}`);
    [...this.figure.querySelectorAll("svg [tabindex]")]
      .find((node) => node.getAttribute("aria-label") === focusedName)?.focus({ preventScroll: true });
  }

  // One path of round dots per category and layer is far quicker than a circle per cell.
  drawCells() {
    this.plot.classList.toggle("zoomed", this.view.zoom > 1);
    const size = Math.min(7, 1.6 + 85 / Math.sqrt(this.cells.length)) * this.view.zoom ** 0.3 * (this.size / 520);
    const path = (colour, cells) => cells.length > 0 && svg("path", {
      d: cells.map(this.toScreen).filter((point) => point.every((value) => value > 0 && value < this.size))
        .map(([x, y]) => `M${x.toFixed(1)} ${y.toFixed(1)}h.01`).join(""),
      stroke: colour, "stroke-width": size, "stroke-linecap": "round",
    });
    const isSelected = (cell) => this.selection?.cells.has(cell) ?? true;
    const selected = this.cells.filter(isSelected);
    const order = categoriesOf(selected, this.colouring);
    const paths = this.colouring === "Species"
      ? [...Array(8).keys()].map((layer) => order.map((c) => path(c.colour, c.cells.filter((cell) => cell.layer === layer))))
      : order.map((category) => path(category.colour, category.cells));
    const named = ["Best guess", "Population"].includes(this.colouring) ? order : categoriesOf(selected, "Label");
    const ring = (point, r, style) => point && filled(dot(...this.toScreen(point), r, "none"), style, []);
    this.marks.replaceChildren(svg("g", {}, path(rule, this.cells.filter((cell) => !isSelected(cell))), paths,
      directLabels(named.filter((category) => !category.isScattered), this.toScreen, this.size),
      ring(this.cursor, 2, { stroke: soft, "stroke-width": 2 }),
      ring(this.highlightedCell, 9, { stroke: "#fff", "stroke-width": 6 }),
      ring(this.highlightedCell, 9, { stroke: ink, "stroke-width": 2.5, class: "highlight" })));
  }
}
