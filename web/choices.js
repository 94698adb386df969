// Shows only the widgets that apply to a node as it is set (`only_for` and `unless_wired` in nodes/inputs.py).
import { app } from "../../scripts/app.js";

function refresh(node, rules) {
  const before = node.computeSize()[1];
  const widgetNamed = (name) => node.widgets.find((one) => one.name === name);
  const isWired = (name) => node.inputs.some((input) => input.name === name && input.link != null);
  for (const [name, { choice, values, socket }] of rules) {
    const widget = widgetNamed(name);
    const applies = socket
      ? !isWired(socket) || widget.value !== ""
      : isWired(choice) || values.includes(widgetNamed(choice).value);
    // The classic canvas reads the first, and the Vue nodes the second.
    widget.hidden = widget.options.hidden = !applies && !isWired(name);
  }
  return node.computeSize()[1] - before;
}

function after(object, method, action) {
  const original = object[method];
  object[method] = function () {
    const result = original?.apply(this, arguments);
    action();
    return result;
  };
}

app.registerExtension({
  name: "QrAtelier.choices",
  nodeCreated(node) {
    const { required, optional } = node.constructor.nodeData?.input ?? {};
    const rules = Object.entries({ ...required, ...optional })
      .map(([name, spec]) => [name, spec[1]?.qr_shown])
      .filter(([, rule]) => rule);
    if (!rules.length) return;
    const resize = () => {
      const growth = refresh(node, rules);
      if (growth) node.setSize([node.size[0], Math.max(node.size[1] + growth, node.computeSize()[1])]);
    };
    const choices = new Set(rules.map(([, rule]) => rule.choice));
    for (const widget of node.widgets) if (choices.has(widget.name)) after(widget, "callback", resize);
    after(node, "onConnectionsChange", () => app.configuringGraph || resize());
    after(node, "onConfigure", () => refresh(node, rules)); // a saved node has its size already
    resize();
  },
});
