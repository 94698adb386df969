columns:
  - - note: Start here
      width: 320
      height: 210
      text: |
        1. Pick a Stable Diffusion 1.5 checkpoint.
        2. Describe the picture in **Prompt**.
        3. Type your link in **QR Scan Guidance**. A shorter link shows more of the picture.
        4. Press **Run**. Only a picture that scans is saved.

        The code is solved while the picture is sampled, at any size. The settings have not been tried with a trained model.
    - 1
    - {node: 2, height: 150}
    - {node: 3, height: 100}
  - - {node: 5, height: 230}
    - 4
    - 6
  - - {node: 7, collapsed: true}
    - 8
    - 9
  - - {node: 10, width: 400, height: 780}
    - note: Tuning
      height: 130
      text: |
        Raise `robustness` in **QR Scan Guidance** and **QR Repair** for small print. Lower `strength` to give the model more freedom.

        If **QR Repair** changes a lot, try another seed or a busier scene.
models:
  1:
    - name: v1-5-pruned-emaonly-fp16.safetensors
      url: https://huggingface.co/Comfy-Org/stable-diffusion-v1-5-archive/resolve/main/v1-5-pruned-emaonly-fp16.safetensors
      directory: checkpoints
