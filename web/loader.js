// The editor's side of QR Load Picture (nodes/qr_load_picture.py).
//
// ComfyUI's mask editor opens the file that the `image` widget names. It shows a phone's JPEG sideways, mistakes
// transparency for paint, and cannot open SVG or HEIC. For such a file the widget therefore names an upright, opaque
// copy while the workflow is open. The hidden `original` widget remembers the file that the user picked.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { after, outputOf, saveAs, setHidden, widgetNamed } from "./hooks.js";

const LOADER = "QrLoadPicture";

const pickerOptions = (node) => node.constructor.nodeData.input.required.image[1];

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
  setup() {
    // The Vue nodes have a file input in place of the upload button, and it offers as few types.
    const offerAllTypes = ({ target }) => {
      const id = target.matches?.("input[type=file]") && target.closest("[data-node-id]")?.dataset.nodeId;
      const node = id && app.canvas.graph.getNodeById(id);
      if (node?.comfyClass === LOADER) target.accept = pickerOptions(node).qr_suffixes.join(",");
    };
    document.addEventListener("click", offerAllTypes, { capture: true });
  },
  nodeCreated(node) {
    if (node.comfyClass !== LOADER) return;
    const { qr_suffixes: suffixes, qr_painted: paintedPattern } = pickerOptions(node);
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
      showCopy();
    }

    /** Only an animation's copy is a WebP. The editor plays it only if its name is given without the folder's tag. */
    function playCopy() {
      const [, subfolder, filename] = (image.value === copy && copy.match(/^(.*)\/(.*\.webp) \[temp\]$/)) || [];
      if (filename) Object.assign(outputOf(node), { images: [{ filename, subfolder, type: "temp" }], animated: [true] });
    }

    function showCopy() {
      if (image.value !== copy) return;
      showPreview.call(image, copy);
      playCopy();
    }

    setHidden(original, true);
    saveAs(node, image, () => pickedName());
    saveAs(node, original, () => (isPainted() ? original.value : ""));
    image.options.getOptionLabel = pickedName;
    upload.callback = () => chooseFile(node, suffixes);
    after(image, "callback", useCopy);
    after(node, "onExecuted", showCopy); // The node's status has replaced what the editor showed.
    // The server deletes its temporary files when it restarts.
    api.addEventListener("reconnected", useCopy);
    after(node, "onRemoved", () => api.removeEventListener("reconnected", useCopy));
    requestAnimationFrame(useCopy); // A loaded workflow's values are set after this hook, with no callback.
  },
});
