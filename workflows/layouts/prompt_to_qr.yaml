columns:
  - - note: Start here
      width: 340
      height: 220
      text: |
        1. Pick a checkpoint, and set **Empty Latent Image** to its size: 512 for SD 1.5, 1024 for SDXL.
        2. Describe the picture in **Prompt**.
        3. Type your link in **QArt Solver**. A shorter one shows more of the picture.
        4. Press **Run**. Only a picture that scans is saved.

        **QR Depth Priority** downloads a 100 MB model on first use. Offline, set its `estimator` to `saliency`.

        The settings are starting points: they have not been tried with a trained checkpoint.
    - 1
    - {node: 2, height: 140}
    - {node: 3, height: 100}
  - [4, 5, 6]
  - - 7
    - {node: 8, height: 480}
  - - {node: 9, height: 440}
    - {node: 10, height: 300}
  - - {node: 11, width: 440, height: 480}
    - note: Tuning
      height: 135
      text: |
        To keep a scene while you tune, fix the seed of **KSampler (reference)**.

        Raise **QR Glad Denoise Sampler**'s `denoise` to let the model rebuild more of the scene around the code;
        lower it to keep the reference.

        That node says how much pixel repair was needed. If it is much, try another seed or a busier scene.
