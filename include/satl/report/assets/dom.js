// Elements, tables and figures. Text only ever enters the page as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const sum = (values) => values.reduce((a, b) => a + b, 0);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const whole = (value) => Math.round(value).toLocaleString("en-US");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const decimal = (value, digits = 2) => (value === null ? "–" : value.toFixed(digits));
const percent = (share) => `${Math.round(100 * share)}%`;

function listed(names, most = 8) {
  const shown = names.length > most ? [...names.slice(0, most), `${names.length - most} more`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}

function addSection(id, title, ...content) {
  document.querySelector("nav").append(html("a", { href: `#${id}` }, title));
  const main = document.querySelector("main");
  main.append(html("section", { id }, main.querySelector("section") && html("h2", {}, title), content));
}

// A frame that scrolls sideways. While it overflows, it says so and takes the keyboard's focus.
function makeScrollFrame(...children) {
  const frame = html("div", { class: "scroll" }, children);
  const notice = html("p", { class: "note overflow", hidden: "" }, "Scroll sideways for more →");
  const update = () => {
    notice.hidden = frame.scrollWidth <= frame.clientWidth + 1;
    if (notice.hidden) frame.removeAttribute("tabindex");
    else frame.tabIndex = 0;
  };
  new ResizeObserver(update).observe(frame);
  new MutationObserver(update).observe(frame, { childList: true });
  return { frame, node: html("div", {}, notice, frame) };
}

// A column is [heading, row => content, class].
function table(columns, rows) {
  const line = (tag, content) =>
    html("tr", {}, columns.map((column) => html(tag, { class: column[2] ?? "" }, content(column))));
  return makeScrollFrame(
    html("table", {},
      html("thead", {}, line("th", ([heading]) => heading)),
      html("tbody", {}, rows.map((row) => line("td", ([, cell]) => cell(row)))))).node;
}

const card = (title, ...lines) => html("div", { class: "card" }, html("b", {}, title), lines);

// Buttons of which one is pressed, at first the first.
function choice(name, options, choose) {
  const buttons = options.map((option, i) => html("button", {
    "aria-pressed": i === 0,
    click() {
      buttons.forEach((button, k) => button.setAttribute("aria-pressed", k === i));
      choose(option);
    },
  }, option));
  return html("span", { class: "buttons", role: "group", "aria-label": name }, buttons);
}

function saveSvg(drawing, name) {
  // XML has no way to spell these characters.
  const text = new XMLSerializer().serializeToString(drawing).replace(/[\0-\x08\v\f\x0e-\x1f]/g, " ");
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  html("a", { href, download: `${name}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// A titled drawing with its controls. `show` puts the drawing in, or another in its place; its
// `variant` goes into the title and the name of a saved file.
function figure({ id, title, caption, controls = [], status, kind = "" }, first, firstVariant) {
  const { frame, node: scrollNode } = makeScrollFrame();
  let shownVariant = "";
  const save = html("button", {
    class: "save",
    click() {
      const { root, fileStem } = prepareSvgExport(frame.firstChild, { id, title, variant: shownVariant });
      saveSvg(root, fileStem);
    },
  }, "Save SVG");
  const node = html("figure", { id, class: kind },
    html("header", {}, html("h3", {}, title), controls, save), status, scrollNode, html("figcaption", {}, caption));
  node.show = (drawing, variant = "") => {
    shownVariant = variant;
    frame.style.setProperty("--width", `${drawing.getAttribute("width")}px`);
    frame.replaceChildren(filled(drawing, { "aria-label": title }, []));
  };
  if (first) node.show(first, firstVariant);
  return node;
}
