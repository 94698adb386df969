// Shows what each node reported (`status` in nodes/host.py), or why it refused, in the open workflow's latest run.
import { app } from "../../scripts/app.js";
import { findNode, isOurType } from "./hooks.js";
import { clearOldPictures } from "./pictures.js";
import { showProofs } from "./proofs.js";
import { latestRun, trackRuns } from "./runs.js";
import { showStatus } from "./status-box.js";

let nodesWithStatus = [];
let loadsInProgress = 0;
/** By execution id, the messages that are up for refusals whose box cannot be seen. */
const toasts = new Map();

function toastRefusals(run, refusals) {
  const { toast } = app.extensionManager;
  for (const [executionId, shown] of toasts) {
    if (shown.run === run) continue;
    toast.remove(shown.message);
    toasts.delete(executionId);
  }
  for (const [executionId, node, detail] of refusals) {
    if (toasts.has(executionId) || (!node.collapsed && node.graph === app.canvas.graph)) continue;
    const message = { severity: "error", summary: node.title, detail };
    toast.add(message);
    toasts.set(executionId, { run, message });
  }
}

function refresh() {
  if (loadsInProgress) return;
  const run = latestRun();
  const [shown, refusals] = [[], []];
  for (const [executionId, { class_type }] of Object.entries(run?.prompt ?? {})) {
    const node = findNode(executionId);
    if (node?.comfyClass !== class_type || !isOurType(class_type)) continue;
    const [refusal, output] = [run.refusals.get(executionId), run.outputs.get(executionId)];
    if (refusal) refusals.push([executionId, node, refusal]);
    if (output?.qr_sheet) showProofs(node, output.qr_sheet[0], output.qr_proofs[0]);
    showStatus(node, refusal ?? output?.qr_status?.join("\n") ?? "", { isRefusal: !!refusal, files: output?.qr_files });
    shown.push(node);
  }
  // Resizing a node of a closed graph would resize the Vue node that now has its id.
  const isInGraph = (node) => node.graph?.getNodeById(node.id) === node;
  for (const node of nodesWithStatus.filter(isInGraph)) if (!shown.includes(node)) showStatus(node, "");
  nodesWithStatus = shown;
  toastRefusals(run, refusals);
  if (run?.isOver) clearOldPictures(run);
}

app.registerExtension({
  name: "QrAtelier.status",
  setup() {
    trackRuns(refresh);

    // Switching tabs and undoing both rebuild every node. The open workflow is only known once that has finished.
    const { loadGraphData } = app;
    app.loadGraphData = async function (...args) {
      loadsInProgress++;
      try {
        return await loadGraphData.apply(this, args);
      } finally {
        loadsInProgress--;
        refresh();
      }
    };
  },
});
