// ComfyUI centres a template, which can put its result under the minimap. Ours open in the view that they were laid out
// for (scripts/build_workflows.py), in proportion to the window.
import { app } from "../../scripts/app.js";

function restoreView({ ds: saved, qr_window: laidOutFor }) {
  const { ds } = app.canvas;
  ds.scale = Math.min(1, saved.scale * Math.min(innerWidth / laidOutFor.width, innerHeight / laidOutFor.height));
  ds.offset = saved.offset.map((offset) => (offset * saved.scale) / ds.scale);
  app.canvas.setDirty(true, true);
}

app.registerExtension({
  name: "QrAtelier.templates",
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
