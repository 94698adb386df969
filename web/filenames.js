// Expands %date:yyyy-MM-dd% and %Node.widget% in `filename_prefix`, which ComfyUI does only for its own save nodes.
import { app } from "../../scripts/app.js";
import { isOurType, widgetNamed } from "./hooks.js";

/** The editor's function for this is not public, so a Save Image node that is in no graph is asked. */
function expanded(prefix) {
  const widget = widgetNamed(LiteGraph.createNode("SaveImage"), "filename_prefix");
  widget.value = prefix;
  return widget.serializeValue();
}

app.registerExtension({
  name: "QrAtelier.filenames",
  nodeCreated(node) {
    const prefix = isOurType(node.comfyClass) && widgetNamed(node, "filename_prefix");
    if (prefix) prefix.serializeValue = () => expanded(prefix.value);
  },
});
