// The read-only box at the foot of a node, with a link to each file that it saved. ComfyUI's own progress text is not
// used, because it is not replayed from the cache and is drawn as HTML, which a decoded text must never be.
import { api } from "../../scripts/api.js";
import { after, widgetNamed } from "./hooks.js";

const NAME = "qr_status";
const [MARGIN, VUE_MARGIN] = [10, 13]; // ComfyUI leaves this much around a widget's element.
const [LEAST_HEIGHT, MOST_HEIGHT] = [34, 240]; // A text that needs more room than there is scrolls.
const PICTURE_HEIGHT = 224; // ComfyUI needs this much for a picture, once that has loaded.
const STYLE = `
  font: 12px sans-serif; white-space: pre-wrap; overflow-wrap: anywhere; overflow-y: auto; user-select: text;
  box-sizing: border-box; padding: 2px 4px; border-left: 3px solid transparent;
  color: var(--input-text); background: var(--comfy-input-bg)`;

/** By how much each node was made taller for its box. */
const growths = new WeakMap();

function fileLink(file) {
  const link = document.createElement("a");
  link.href = api.apiURL(`/view?${new URLSearchParams(file)}`);
  link.download = file.filename;
  link.textContent = `Download ${file.filename}\n`;
  link.style.cssText = "color: var(--p-primary-color); font-weight: bold; text-decoration: underline";
  return link;
}

/** Measured on a copy, because the node's own box has no size while the node is out of view. */
function contentHeight(box, width) {
  const copy = box.cloneNode(true);
  copy.className = "";
  copy.style.cssText = `${STYLE}; position: fixed; visibility: hidden; width: ${width}px`;
  document.body.append(copy);
  const height = copy.offsetHeight + 1;
  copy.remove();
  return height;
}

function addWidget(node) {
  const box = Object.assign(document.createElement("div"), { className: "qr-atelier-status", tabIndex: 0 });
  box.style.cssText = STYLE;
  box.dataset.captureWheel = true;
  const height = () => (widget.boxHeight ?? 0) + 2 * MARGIN;
  const options = { serialize: false, hideInPanel: true, getMinHeight: height, getMaxHeight: height };
  const widget = node.addDOMWidget(NAME, NAME, box, options);
  widget.serialize = false;
  return widget;
}

/** The height that a node can take before it reaches one below it. */
function roomFor(node) {
  const [left, top] = node.pos;
  const isBelow = ({ pos, size }) => pos[1] > top && pos[0] < left + node.size[0] && pos[0] + size[0] > left;
  const tops = (node.graph?.nodes ?? []).filter(isBelow).map(({ pos }) => pos[1] - LiteGraph.NODE_TITLE_HEIGHT);
  return Math.min(...tops) - top - MARGIN;
}

/** The box is as tall as its text, unless the node would then cover another. */
function fitBox(node, widget) {
  // The Vue nodes are laid out by the browser, which also stretches the box over any height that the node has spare.
  const earlier = widget.boxHeight ?? 0;
  widget.boxHeight = 0;
  const taken = LiteGraph.vueNodesMode ? node.size[1] - earlier : node.computeSize()[1];
  const room = Math.max(Math.max(roomFor(node), node.size[1]) - taken, LEAST_HEIGHT);
  const width = node.size[0] - 2 * (LiteGraph.vueNodesMode ? VUE_MARGIN : MARGIN);
  widget.boxHeight = Math.min(contentHeight(widget.element, width), room, MOST_HEIGHT);
  Object.assign(widget.element.style, { contain: "size", minHeight: `${widget.boxHeight}px` });
}

/** Make room for the box. The extra height is not saved, or each status would be an edit and a step to undo. */
function fitNode(node, hasBox, hasPicture) {
  if (!growths.has(node)) {
    after(node, "onSerialize", (saved) => {
      saved.size = [saved.size[0], saved.size[1] - growths.get(node)];
    });
  }
  const ownHeight = node.size[1] - (growths.get(node) ?? 0);
  const needed = node.computeSize()[1] + (hasPicture && !node.imgs?.length ? PICTURE_HEIGHT : 0);
  growths.set(node, hasBox ? Math.max(0, needed - ownHeight) : 0);
  node.setSize([node.size[0], ownHeight + growths.get(node)]);
  node.setDirtyCanvas(true, true);
  // The browser may make a Vue node taller still.
  requestAnimationFrame(() => {
    const element = widgetNamed(node, NAME)?.element.closest("[data-node-id]");
    if (element) growths.set(node, element.offsetHeight - LiteGraph.NODE_TITLE_HEIGHT - ownHeight);
  });
}

/** Show `text` on the node, under links to its `files`. An empty text removes the box. */
export function showStatus(node, text, { isRefusal = false, files = [] } = {}) {
  const widget = widgetNamed(node, NAME) ?? (text && addWidget(node));
  if (!widget || widget.text === text) return;
  widget.text = text;
  widget.element.replaceChildren(...files.map(fileLink), text);
  widget.element.style.borderLeftColor = isRefusal ? "var(--error-text)" : "transparent";
  if (text) fitBox(node, widget);
  else node.removeWidget(widget);
  fitNode(node, text !== "", files.length > 0);
}
