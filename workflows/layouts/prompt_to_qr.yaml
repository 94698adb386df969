columns:
  - - note: Start here
      width: 300
      height: 290
      text: |
        1. Pick a checkpoint, and set **Empty Latent Image** to its size: 512 for SD 1.5, 1024 for SDXL.
        2. Describe the picture in **Prompt**.
        3. Type your link in **QArt Solver**.
        4. Press **Run**. Only a picture that scans is saved.

        **QR Depth Priority** downloads a 100 MB model on first use. Offline, set its `estimator` to `saliency`.

        The settings have not been tried with a trained model.
    - 1
    - {node: 2, height: 130}
    - {node: 3, height: 90}
  - - 4
    - 5
    - {node: 6, collapsed: true}
    - {node: 7, height: 260}
  - - 8
    - note: Tuning
      height: 180
      text: |
        To keep a scene while you tune, fix the seed of **KSampler (reference)**.

        Raise the Glad sampler's `denoise` to rebuild more of the scene around the code. If it reports a large pixel repair, try another seed.
  - - 9
    - 10
  - - {node: 11, width: 340, height: 650}
models:
  1:
    - name: v1-5-pruned-emaonly-fp16.safetensors
      url: https://huggingface.co/Comfy-Org/stable-diffusion-v1-5-archive/resolve/main/v1-5-pruned-emaonly-fp16.safetensors
      directory: checkpoints
