// Shows a node's status text (`status` in nodes/host.py) at its foot. The host's own progress text is not replayed
// from the cache and is drawn as HTML, which a decoded text must never be.
import { app } from "../../scripts/app.js";

const NAME = "qr_status";
const LEAST_HEIGHT = 56;

function addStatus(node) {
  const box = document.createElement("textarea");
  box.className = "comfy-multiline-input qr-atelier-status";
  box.readOnly = true;
  const widget = node.addDOMWidget(NAME, NAME, box, { serialize: false, getMinHeight: () => LEAST_HEIGHT });
  widget.serialize = false;
  node.setSize([node.size[0], Math.max(node.size[1], node.computeSize()[1])]);
  return widget;
}

app.registerExtension({
  name: "QrAtelier.status",
  beforeRegisterNodeDef(nodeType, nodeData) {
    if (!nodeData.category?.startsWith("QR Atelier")) return;
    const onExecuted = nodeType.prototype.onExecuted;
    nodeType.prototype.onExecuted = function (output) {
      onExecuted?.apply(this, arguments);
      if (!output?.[NAME]) return;
      const widget = this.widgets?.find((one) => one.name === NAME) ?? addStatus(this);
      widget.element.value = output[NAME].join("\n");
      this.setDirtyCanvas(true, true);
    };
  },
});
