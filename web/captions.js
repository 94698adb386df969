// A text area takes an equal share of a node's spare height. A caption is short, so the picture gets it instead.
import { app } from "../../scripts/app.js";
import { isOurType, widgetNamed } from "./hooks.js";

const HEIGHT = 56;

app.registerExtension({
  name: "QrAtelier.captions",
  nodeCreated(node) {
    const caption = isOurType(node.comfyClass) && widgetNamed(node, "caption");
    if (caption) caption.options.getMaxHeight = () => HEIGHT;
  },
});
