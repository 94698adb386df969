// Opens the workflow in a JPEG from QR Save. ComfyUI itself looks for one only in PNG and WebP.
import { app } from "../../scripts/app.js";

const HEAD_BYTES = 1 << 17; // A JPEG's EXIF is at its start, and holds at most 64 KB.

async function workflowIn(file) {
  const [, workflow] = (await file.slice(0, HEAD_BYTES).text()).match(/workflow:(\{[^\0]*\})\0/) ?? [];
  return workflow?.includes('"QrSave"') ? new File([workflow], `${file.name}.json`, { type: "application/json" }) : file;
}

app.registerExtension({
  name: "QrAtelier.jpegWorkflows",
  setup() {
    const { handleFile } = app;
    app.handleFile = async function (file, ...rest) {
      return handleFile.call(this, file.type === "image/jpeg" ? await workflowIn(file) : file, ...rest);
    };
  },
});
