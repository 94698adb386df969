// The sheet on QR Proofs (nodes/qr_proofs.py). A click on a proof sets the `choice` widget, which the workflow saves.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { after, widgetNamed } from "./hooks.js";

const NAME = "qr_sheet";
const LEAST_HEIGHT = 300;
const FRAME = 14; // The width of the chosen proof's frame, in the sheet's pixels.
const STYLE = `
  .qr-atelier-sheet { position: relative; min-height: ${LEAST_HEIGHT - 20}px; display: grid; place-items: center;
    font: 14px sans-serif; color: var(--descrip-text) }
  .qr-atelier-sheet svg { position: absolute; inset: 0; width: 100%; height: 100% }
  .qr-atelier-sheet rect { fill: transparent; stroke-width: ${FRAME}; cursor: pointer; outline: none }
  .qr-atelier-sheet rect:is(:hover, :focus-visible) { stroke: #0b74e566 }
  .qr-atelier-sheet rect[aria-checked="true"] { stroke: #0b74e5 }`;

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function markChoice(node) {
  const chosen = widgetNamed(node, "choice").value;
  const cells = widgetNamed(node, NAME).element.querySelectorAll("rect");
  cells.forEach((cell, index) => cell.setAttribute("aria-checked", index + 1 === chosen));
}

/** As one step that can be undone. */
function choose(node, number) {
  const choice = widgetNamed(node, "choice");
  app.canvas.emitBeforeChange();
  choice.value = number;
  choice.callback?.(number);
  app.canvas.emitAfterChange();
  node.setDirtyCanvas(true, true);
}

/** Show the sheet in `file`, whose cells are equal and in rows of `columns`. */
export function showProofs(node, file, { columns, size, labels }) {
  const widget = widgetNamed(node, NAME);
  if (widget.filename === file.filename) return;
  widget.filename = file.filename;
  const [across, down] = [size[0] / columns, size[1] / Math.ceil(labels.length / columns)];
  const cells = labels.map((label, index) => {
    const [x, y] = [(index % columns) * across + FRAME / 2, Math.floor(index / columns) * down + FRAME / 2];
    const box = { x, y, width: across - FRAME, height: down - FRAME };
    const cell = svg("rect", { ...box, role: "radio", tabindex: 0 }, svg("title", {}, `${index + 1}. ${label}`));
    cell.onclick = () => choose(node, index + 1);
    cell.onkeydown = ({ key }) => void (key === "Enter" && choose(node, index + 1));
    cell.onpointerdown = (event) => event.button || event.stopPropagation(); // A Vue node would start to be dragged.
    return cell;
  });
  const href = api.apiURL(`/view?${new URLSearchParams(file)}`);
  const picture = svg("image", { href, width: size[0], height: size[1] });
  widget.element.replaceChildren(svg("svg", { viewBox: `0 0 ${size.join(" ")}`, role: "radiogroup" }, picture, ...cells));
  markChoice(node);
}

app.registerExtension({
  name: "QrAtelier.proofs",
  setup() {
    document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
  },
  nodeCreated(node) {
    if (node.comfyClass !== "QrProofs") return;
    const sheet = Object.assign(document.createElement("div"), { className: "qr-atelier-sheet" });
    sheet.textContent = "Press Run to see the proofs.";
    // The wheel zooms the graph here too, which is how one looks closer.
    sheet.onwheel = (event) => {
      event.preventDefault();
      if (!LiteGraph.vueNodesMode) app.canvas.processMouseWheel(event);
    };
    const options = { serialize: false, hideInPanel: true, hideOnZoom: false, getMinHeight: () => LEAST_HEIGHT };
    node.addDOMWidget(NAME, NAME, sheet, options).serialize = false;
    widgetNamed(node, "text").options.getMaxHeight = () => 70; // Spare height goes to the sheet.
    after(widgetNamed(node, "choice"), "callback", () => markChoice(node));
    node.setSize([520, node.computeSize()[1] + 240]);
  },
});
