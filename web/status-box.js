// The read-only text box at the foot of a node. ComfyUI's own progress text is not used, because it is not replayed
// from the cache and is drawn as HTML, which a decoded text must never be.
import { after, setHidden, widgetNamed } from "./hooks.js";

const NAME = "qr_status";
const MARGIN = 10; // ComfyUI leaves this much around a widget's element.
const MAX_HEIGHT = 240; // Longer texts scroll.

/** By how much each node was made taller for its box. */
const growths = new WeakMap();

function createBox() {
  const box = document.createElement("textarea");
  box.className = "comfy-multiline-input qr-atelier-status";
  box.readOnly = true;
  return box;
}

/** Measured on a copy, because the node's own box has no size while the node is out of view. */
function textHeight(text, width) {
  const copy = createBox();
  copy.value = text;
  copy.style.cssText = `position: fixed; visibility: hidden; height: 0; width: ${width}px`;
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
  // The extra height is not saved. Otherwise each status would be an edit of the workflow, and a step to undo.
  after(node, "onSerialize", (saved) => {
    saved.size = [saved.size[0], saved.size[1] - (growths.get(node) ?? 0)];
  });
  return widget;
}

/** Show `text` on the node, in a box that fits it. An empty text removes the box. */
export function showStatus(node, text, isRefusal = false) {
  const widget = widgetNamed(node, NAME) ?? (text && addWidget(node));
  if (!widget || widget.element.value === text) return;
  widget.element.value = text;
  widget.element.style.color = isRefusal ? "var(--error-text)" : "";
  setHidden(widget, !text);
  const ownHeight = node.size[1] - (growths.get(node) ?? 0);
  const growth = text ? Math.max(0, node.computeSize()[1] - ownHeight) : 0;
  growths.set(node, growth);
  node.setSize([node.size[0], ownHeight + growth]);
  node.setDirtyCanvas(true, true);
}
