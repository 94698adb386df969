// The editor's side of QR Load Picture (nodes/qr_load_picture.py).
//
// ComfyUI's mask editor opens the file that the `image` widget names. It shows a phone's JPEG sideways, mistakes
// transparency for paint, and cannot open SVG or HEIC. For such a file the widget therefore names an upright, opaque
// copy while the workflow is open. The hidden `original` widget remembers the file that the user picked.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { after, saveAs, setHidden, widgetNamed } from "./hooks.js";

/** The upload button's own dialog offers only PNG, JPEG and WebP. */
function chooseFile(node, suffixes) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: suffixes.join(",") });
  input.onchange = () => {
    // The node takes only files whose type starts with "image/", and some browsers give HEIC no type.
    node.pasteFiles([...input.files].map((file) => new File([file], file.name, { type: "image/*" })));
  };
  input.click();
}

async function requestCopy(name) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ name }) };
  const reply = await api.fetchApi("/qr_atelier/editor_copy", request);
  return reply.ok ? (await reply.json()).name : name;
}

app.registerExtension({
  name: "QrAtelier.loader",
  nodeCreated(node) {
    if (node.comfyClass !== "QrLoadPicture") return;
    const { qr_suffixes: suffixes, qr_painted: paintedPattern } = node.constructor.nodeData.input.required.image[1];
    const [image, original, upload] = ["image", "original", "upload"].map((name) => widgetNamed(node, name));
    const showPreview = image.callback;
    const isPainted = () => new RegExp(paintedPattern).test(image.value);
    let copy;
    const pickedName = (name = image.value) => (copy && name === copy ? original.value : name);

    async function useCopy() {
      const name = pickedName();
      if (!name || isPainted()) return;
      original.value = image.value = name;
      const reply = await requestCopy(name);
      if (image.value !== name || reply === name || !node.graph) return;
      image.value = copy = reply;
      showPreview.call(image, copy);
    }

    setHidden(original, true);
    saveAs(node, image, () => pickedName());
    saveAs(node, original, () => (isPainted() ? original.value : ""));
    image.options.getOptionLabel = pickedName;
    upload.callback = () => chooseFile(node, suffixes);
    after(image, "callback", useCopy);
    requestAnimationFrame(useCopy); // A loaded workflow's values are set after this hook, with no callback.
  },
});
