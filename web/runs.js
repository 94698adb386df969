// Keeps the latest run of each workflow. ComfyUI hands results to whichever tab is open, so it cannot be asked.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";

const END_EVENTS = ["execution_success", "execution_error", "execution_interrupted"];

/**
 * By prompt id, in the order that they started. A run has the `workflow` that was queued, its `prompt` in API format,
 * the ids that were `cached`, and by execution id each node's `outputs` and `refusals`.
 */
const runs = new Map();

export const openWorkflow = () => app.extensionManager.workflow.activeWorkflow;

export function runOf(promptId) {
  if (!runs.has(promptId)) runs.set(promptId, { outputs: new Map(), refusals: new Map() });
  return runs.get(promptId);
}

/** The ids of a node and of all that feed it. */
export function upstream(prompt, executionId) {
  const ids = new Set([executionId]);
  for (const id of ids) {
    for (const value of Object.values(prompt[id]?.inputs ?? {})) if (Array.isArray(value)) ids.add(value[0]);
  }
  return [...ids];
}

/** The host repeats what a cached node said only after a run that succeeds, and older hosts never do. */
function inheritOutputs(run, earlier) {
  const isSame = (id) => JSON.stringify(run.prompt[id]?.inputs) === JSON.stringify(earlier.prompt[id]?.inputs);
  for (const id of run.cached) {
    if (!run.outputs.has(id) && upstream(run.prompt, id).every(isSame)) run.outputs.set(id, earlier.outputs.get(id));
  }
}

/** The open workflow's latest run that has started. Its earlier runs are forgotten. */
export function latestRun() {
  const started = [...runs].filter(([, run]) => run.cached && run.workflow === openWorkflow());
  for (const [index, [promptId, earlier]] of started.slice(0, -1).entries()) {
    inheritOutputs(started[index + 1][1], earlier);
    runs.delete(promptId);
  }
  return started.at(-1)?.[1];
}

/** Record what the server found wrong when it validated the prompt. */
function addRefusals(run, nodeErrors) {
  for (const [executionId, { errors }] of Object.entries(nodeErrors ?? {})) {
    const lines = errors.map(({ type, message, details }) =>
      type === "custom_validation_failed" ? details.replace(/^\w+ - /, "") : `${message}: ${details}`,
    );
    run.refusals.set(executionId, [...new Set(lines)].join("\n"));
  }
}

/** Start keeping the runs, and call `onChange` whenever there is news of one. */
export function trackRuns(onChange) {
  const { queuePrompt } = api;
  api.queuePrompt = async function (number, data, ...rest) {
    const request = { workflow: openWorkflow(), prompt: data.output };
    try {
      const reply = await queuePrompt.call(this, number, data, ...rest);
      // The server accepts a prompt in which any one output is valid, and drops the others.
      addRefusals(Object.assign(runOf(reply.prompt_id), request), reply.node_errors);
      return reply;
    } catch (error) {
      // A prompt that is rejected never starts, but its refusals must still replace the last run's reports.
      const rejected = Object.assign(runOf(Symbol("rejected")), request, { cached: [], isOver: true });
      addRefusals(rejected, error.response?.node_errors);
      throw error;
    } finally {
      onChange(); // A cached run may have ended before the reply arrived.
    }
  };

  const listen = (event, record) =>
    api.addEventListener(event, ({ detail }) => {
      if (!detail.prompt_id) return;
      record(runOf(detail.prompt_id), detail);
      onChange();
    });
  // Every run starts with this event.
  listen("execution_cached", (run, { prompt_id, nodes }) => {
    runs.delete(prompt_id);
    runs.set(prompt_id, Object.assign(run, { cached: nodes }));
  });
  listen("executed", (run, { node, display_node, output }) => run.outputs.set(String(display_node ?? node), output));
  listen("execution_error", (run, { node_id, exception_type, exception_message }) => {
    if (exception_type?.endsWith("QrError")) run.refusals.set(String(node_id), exception_message.trim());
  });
  for (const event of END_EVENTS) listen(event, (run) => (run.isOver = true));
}
