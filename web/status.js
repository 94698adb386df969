// Shows what each node reported (`status` in nodes/host.py), or why it refused, in the open workflow's latest run.
// ComfyUI hands results to whichever tab is open, so this script keeps track of runs and their workflows itself.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { isOurs, widgetNamed } from "./hooks.js";
import { showStatus } from "./status-box.js";

const PREVIEW_WIDGET = "$$canvas-image-preview";

/** By prompt id, the workflow that was queued and its graph in API format. */
const queued = new Map();
/** By prompt id and in the order that the runs started, the reports of their nodes by execution id. */
const runs = new Map();
let nodesWithStatus = [];
let loadsInProgress = 0;

const openWorkflow = () => app.extensionManager.workflow.activeWorkflow;

/** An execution id names a node inside subgraphs by its path, such as "12:3". */
function findNode(executionId) {
  const [first, ...rest] = executionId.split(":");
  return rest.reduce((node, id) => node?.subgraph?.getNodeById(id), app.graph.getNodeById(first));
}

/** The prompt id of a workflow's latest run. Its earlier runs are forgotten. */
function latestRun(workflow) {
  const ids = [...runs.keys()].filter((id) => queued.get(id)?.workflow === workflow);
  for (const id of ids.slice(0, -1)) {
    runs.delete(id);
    queued.delete(id);
  }
  return ids.at(-1);
}

/** ComfyUI keeps showing a node's last picture when a later run saves none. */
function clearPictures(node, executionId) {
  if (!node.imgs?.length) return;
  app.nodeOutputs[node.graph === app.graph ? executionId : `${node.graph.id}:${node.id}`] = { images: [] };
  node.imgs = undefined;
  const preview = widgetNamed(node, PREVIEW_WIDGET);
  if (preview) node.removeWidget(preview);
}

function refresh() {
  if (loadsInProgress) return;
  const promptId = latestRun(openWorkflow());
  const shown = [];
  for (const [executionId, { class_type }] of Object.entries(queued.get(promptId)?.prompt ?? {})) {
    const node = findNode(executionId);
    if (node?.comfyClass !== class_type) continue;
    const { text, isRefusal, hasPictures } = runs.get(promptId).get(executionId) ?? {};
    if (isOurs(node) && widgetNamed(node, "filename_prefix") && !hasPictures) clearPictures(node, executionId);
    if (!text) continue;
    showStatus(node, text, isRefusal);
    shown.push(node);
  }
  for (const node of nodesWithStatus) if (!shown.includes(node)) showStatus(node, "");
  nodesWithStatus = shown;
}

/** The reports for what our nodes refused when the server validated a prompt. */
function refusalsIn(nodeErrors) {
  const ours = Object.entries(nodeErrors).filter(([executionId]) => isOurs(findNode(executionId) ?? {}));
  return new Map(
    ours.map(([executionId, { errors }]) => {
      const lines = errors.map(({ type, message, details }) =>
        type === "custom_validation_failed" ? details.replace(/^\w+ - /, "") : `${message}: ${details}`,
      );
      return [executionId, { text: [...new Set(lines)].join("\n"), isRefusal: true }];
    }),
  );
}

function report(promptId, executionId, details) {
  runs.get(promptId)?.set(String(executionId), details);
  refresh();
}

app.registerExtension({
  name: "QrAtelier.status",
  setup() {
    const { queuePrompt } = api;
    api.queuePrompt = async function (number, data, ...rest) {
      const request = { workflow: openWorkflow(), prompt: data.output };
      try {
        const reply = await queuePrompt.call(this, number, data, ...rest);
        queued.set(reply.prompt_id, request);
        return reply;
      } catch (error) {
        // A prompt that is rejected never starts, but its refusals must still replace the last run's reports.
        const promptId = latestRun(request.workflow) ?? Symbol("rejected");
        queued.set(promptId, request);
        runs.set(promptId, refusalsIn(error.response?.node_errors ?? {}));
        throw error;
      } finally {
        refresh(); // A cached run may have ended before the reply arrived.
      }
    };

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

    api.addEventListener("execution_start", ({ detail }) => {
      runs.set(detail.prompt_id, new Map());
      refresh();
    });
    api.addEventListener("executed", ({ detail: { prompt_id, node, display_node, output } }) => {
      const details = { text: output?.qr_status?.join("\n"), hasPictures: output?.images?.length > 0 };
      report(prompt_id, display_node ?? node, details);
    });
    api.addEventListener("execution_error", ({ detail: { prompt_id, node_id, exception_type, exception_message } }) => {
      if (!exception_type?.endsWith("QrError")) return;
      report(prompt_id, node_id, { text: exception_message.trim(), isRefusal: true });
    });
  },
});
