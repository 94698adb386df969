columns:
  - - note: Start here
      width: 300
      height: 240
      text: |
        1. Pick a checkpoint, and set **Empty Latent Image** to its size: 512 for SD 1.5, 1024 for SDXL.
        2. Describe the picture in **Prompt**. One clear subject works best.
        3. Type your link in **QArt Solver**, and choose a **medium** and an **ink**.
        4. Press **Run**, and download the PDF from **QR Save**.

        The model paints no code, so any model will do. Wire its picture to the solver's **image**.
    - 1
    - {node: 2, height: 150}
    - {node: 3, height: 90}
  - - 4
    - 5
    - {node: 6, collapsed: true}
    - note: Tuning
      height: 190
      text: |
        To keep a picture while you try media, set **KSampler**'s seed to **fixed**. The model then does not run again.

        Clear **ink** to print in the picture's own colours. **detail** and **seed** in QR Lab Renderer vary the strokes.
  - - 8
  - - 9
    - 10
  - - {node: 11, width: 340, height: 650}
models:
  1:
    - name: v1-5-pruned-emaonly-fp16.safetensors
      url: https://huggingface.co/Comfy-Org/stable-diffusion-v1-5-archive/resolve/main/v1-5-pruned-emaonly-fp16.safetensors
      directory: checkpoints
stand_in: {6: examples/cat.jpg}
