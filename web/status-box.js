// The read-only text box at the foot of a node. ComfyUI's own progress text is not used, because it is not replayed
// from the cache and is drawn as HTML, which a decoded text must never be.
import { after, widgetNamed } from "./hooks.js";

const NAME = "qr_status";
const MARGIN = 10; // ComfyUI leaves this much around a widget's element.
const MAX_HEIGHT = 240; // Longer texts scroll.

/** By how much each node was made taller for its box. */
const growths = new WeakMap();

function createBox() {
  const box = document.createElement("textarea");
  box.className = "comfy-multiline-input qr-atelier-status";
  box.readOnly = true;
  box.style.cssText = "font: 12px sans-serif; padding: 2px 4px; border-left: 3px solid transparent";
  return box;
}

/** Measured on a copy, because the node's own box has no size while the node is out of view. */
function textHeight(text, width) {
  const copy = createBox();
  copy.value = text;
  copy.style.cssText += `position: fixed; visibility: hidden; height: 0; width: ${width}px`;
  document.body.append(copy);
  const height = copy.scrollHeight;
  copy.remove();
  return Math.min(height + 2, MAX_HEIGHT);
}

function addWidget(node) {
  const box = createBox();
  let measured = {};
  const height = () => {
    const width = node.size[0] - 2 * MARGIN;
    if (measured.text !== box.value || measured.width !== width) {
      measured = { text: box.value, width, height: textHeight(box.value, width) + 2 * MARGIN };
    }
    return measured.height;
  };
  const options = { serialize: false, hideInPanel: true, getMinHeight: height, getMaxHeight: height };
  const widget = node.addDOMWidget(NAME, NAME, box, options);
  widget.serialize = false;
  return widget;
}

/** Make room for the box. The extra height is not saved, or each status would be an edit and a step to undo. */
function fitHeight(node, hasBox) {
  if (!growths.has(node)) {
    after(node, "onSerialize", (saved) => {
      saved.size = [saved.size[0], saved.size[1] - growths.get(node)];
    });
  }
  const ownHeight = node.size[1] - (growths.get(node) ?? 0);
  growths.set(node, hasBox ? Math.max(0, node.computeSize()[1] - ownHeight) : 0);
  node.setSize([node.size[0], ownHeight + growths.get(node)]);
  node.setDirtyCanvas(true, true);
}

/** Show `text` on the node, in a box that fits it. An empty text removes the box. */
export function showStatus(node, text, isRefusal = false) {
  const widget = widgetNamed(node, NAME) ?? (text && addWidget(node));
  if (!widget || widget.element.value === text) return;
  widget.element.value = text;
  widget.element.style.borderLeftColor = isRefusal ? "var(--error-text)" : "transparent";
  if (!text) node.removeWidget(widget);
  fitHeight(node, text !== "");
}
