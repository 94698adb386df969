// Helpers that the other scripts share.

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

export function isOurs(node) {
  return node.constructor.nodeData?.category?.startsWith("QR Atelier") ?? false;
}
