// Keeps a node from showing a picture that its workflow's latest run did not make.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { findNode, isOurType, outputOf, widgetNamed } from "./hooks.js";
import { openWorkflow, runOf, upstream } from "./runs.js";

const PREVIEW_WIDGETS = ["$$canvas-image-preview", "$$comfy_animation_preview"];

/** Only this event reaches both the classic canvas and the Vue nodes. */
function showOutput(node, executionId, output = { images: [] }) {
  api.dispatchCustomEvent("executed", { node: executionId, output });
  if (output.images?.length) return;
  node.imgs = undefined;
  for (const name of PREVIEW_WIDGETS) if (widgetNamed(node, name)) node.removeWidget(widgetNamed(node, name));
}

/** ComfyUI keeps a node's last picture when a later run saves none, and that is a code with an old link. */
export function clearOldPictures({ prompt, cached, outputs }) {
  for (const executionId of Object.keys(prompt)) {
    const node = findNode(executionId);
    if (!node?.constructor.nodeData?.output_node || !(node.imgs?.length || outputOf(node)?.images?.length)) continue;
    const isCurrent = cached.includes(executionId) || outputs.get(executionId)?.images?.length;
    const showsCodes = upstream(prompt, executionId).some((id) => isOurType(prompt[id]?.class_type));
    if (showsCodes && !isCurrent) showOutput(node, executionId);
  }
}

function isOursInAnotherTab(promptId) {
  const { workflow, prompt } = promptId ? runOf(promptId) : {};
  return workflow && workflow !== openWorkflow() && Object.values(prompt).some((one) => isOurType(one.class_type));
}

app.registerExtension({
  name: "QrAtelier.pictures",
  setup() {
    // ComfyUI gives another tab's result to the node of the same id in this one. Its own is put back at once.
    const { dispatchCustomEvent } = api;
    api.dispatchCustomEvent = function (type, detail) {
      const executionId = type === "executed" && String(detail.display_node ?? detail.node);
      const node = executionId && isOursInAnotherTab(detail.prompt_id) && findNode(executionId);
      const own = node && outputOf(node);
      const result = dispatchCustomEvent.call(this, type, detail);
      if (node) showOutput(node, executionId, own);
      return result;
    };
  },
});
