// Expands %date:yyyy-MM-dd% and %Node.widget% in `filename_prefix`, which ComfyUI does only for its own save nodes.
import { app } from "../../scripts/app.js";
import { applyTextReplacements } from "../../scripts/utils.js";
import { isOurs, widgetNamed } from "./hooks.js";

app.registerExtension({
  name: "QrAtelier.filenames",
  nodeCreated(node) {
    const prefix = isOurs(node) && widgetNamed(node, "filename_prefix");
    if (prefix) prefix.serializeValue = () => applyTextReplacements(app, prefix.value);
  },
});
