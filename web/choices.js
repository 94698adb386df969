// Shows only the widgets that apply to a node's current settings. The rules come from nodes/inputs.py.
import { app } from "../../scripts/app.js";
import { after, saveAs, setHidden, widgetNamed } from "./hooks.js";

function applies(node, name, { choice, values, socket }) {
  const isWired = (input) => node.inputs.some((one) => one.name === input && one.link != null);
  if (isWired(name)) return true;
  if (socket) return !isWired(socket) || widgetNamed(node, name).value !== "";
  return isWired(choice) || values.includes(widgetNamed(node, choice).value);
}

/** Hide and show the widgets, and return by how much the node's height should change. */
function refresh(node, rules) {
  const before = node.computeSize()[1];
  for (const [name, rule] of rules) setHidden(widgetNamed(node, name), !applies(node, name, rule));
  return node.computeSize()[1] - before;
}

app.registerExtension({
  name: "QrAtelier.choices",
  nodeCreated(node) {
    const { required, optional } = node.constructor.nodeData?.input ?? {};
    const specs = Object.entries({ ...required, ...optional }).filter(([, spec]) => spec[1]?.qr_shown);
    if (!specs.length) return;
    const rules = specs.map(([name, spec]) => [name, spec[1].qr_shown]);
    const resize = () => {
      const growth = refresh(node, rules);
      if (growth) node.setSize([node.size[0], Math.max(node.size[1] + growth, node.computeSize()[1])]);
    };
    const choices = new Set(rules.map(([, rule]) => rule.choice));
    for (const widget of node.widgets) if (choices.has(widget.name)) after(widget, "callback", resize);
    after(node, "onConnectionsChange", () => app.configuringGraph || resize());
    after(node, "onConfigure", () => refresh(node, rules)); // A saved node already has the right size.
    resize();

    // A private widget is saved with its default while it is hidden, so that no one shares a password unawares.
    for (const [name, [, options]] of specs.filter(([, spec]) => spec[1].qr_private)) {
      const widget = widgetNamed(node, name);
      saveAs(node, widget, () => (applies(node, name, options.qr_shown) ? widget.value : options.default));
    }
  },
});
