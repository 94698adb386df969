// Helpers that the other scripts share.
import { app } from "../../scripts/app.js";

/** Run `action` after every call of `object[method]`, with the same arguments. */
export function after(object, method, action) {
  const original = object[method];
  object[method] = function (...args) {
    const result = original?.apply(this, args);
    action(...args);
    return result;
  };
}

export function widgetNamed(node, name) {
  return node.widgets?.find((widget) => widget.name === name);
}

export function setHidden(widget, hidden) {
  // The classic canvas reads the first flag, and the Vue nodes read the second.
  widget.hidden = widget.options.hidden = hidden;
}

/** Store `value()` in place of a widget's own value, both in saved workflows and in queued prompts. */
export function saveAs(node, widget, value) {
  widget.serializeValue = value;
  after(node, "onSerialize", (saved) => {
    saved.widgets_values[node.widgets.indexOf(widget)] = value();
  });
}

export function isOurType(type) {
  return LiteGraph.registered_node_types[type]?.nodeData?.category?.startsWith("QR Atelier") ?? false;
}

/** An execution id names a node inside subgraphs by its path, such as "12:3". */
export function findNode(executionId) {
  const [first, ...rest] = executionId.split(":");
  return rest.reduce((node, id) => node?.subgraph?.getNodeById(id), app.graph.getNodeById(first));
}

/** What the editor shows on a node, such as its `images`. */
export function outputOf(node) {
  return app.nodeOutputs[node.graph === app.graph ? node.id : `${node.graph.id}:${node.id}`];
}
