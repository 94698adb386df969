// ComfyUI centres a template, which can put its result under the minimap. Ours open in the view that they were laid out
// for (scripts/build_workflows.py), in proportion to the window.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";

const FIRST = "1_proofs";

function restoreView({ ds: saved, qr_window: laidOutFor }) {
  const { ds } = app.canvas;
  ds.scale = Math.min(1, saved.scale * Math.min(innerWidth / laidOutFor.width, innerHeight / laidOutFor.height));
  ds.offset = saved.offset.map((offset) => (offset * saved.scale) / ds.scale);
  app.canvas.setDirty(true, true);
}

app.registerExtension({
  name: "QrAtelier.templates",
  init() {
    // The host lists templates in whatever order the disk gives them.
    const { getWorkflowTemplates } = api;
    api.getWorkflowTemplates = async function () {
      const packs = await getWorkflowTemplates.call(this);
      for (const names of Object.values(packs)) if (names.includes(FIRST)) names.sort();
      return packs;
    };
  },
  setup() {
    const { loadGraphData } = app;
    app.loadGraphData = async function (workflow, clean, restoresView, name, options) {
      const view = options?.openSource === "template" && workflow?.extra?.qr_window && structuredClone(workflow.extra);
      const result = await loadGraphData.apply(this, arguments);
      if (view) restoreView(view);
      return result;
    };
  },
});
