columns:
  - - note: Start here
      width: 340
      height: 220
      text: |
        1. Pick a checkpoint, and set the latent to the size that it likes.
        2. Describe the picture in **Prompt**.
        3. Type your link in **QArt Solver**. A shorter one shows more of the picture.
        4. Press **Run**. Only a picture that scans is saved.

        `depth` downloads a 100 MB model on first use. Offline, set `estimator` to `saliency`.
    - 1
    - {node: 2, height: 140}
    - {node: 3, height: 100}
  - [4, 5, 6]
  - - 7
    - {node: 8, height: 480}
  - - {node: 9, height: 520}
    - note: Tuning
      height: 150
      text: |
        Raise `denoise` to let the model rebuild more of the scene around the code; lower it to keep the first picture.

        The node says how much pixel repair was needed. If it is much, try another seed or a busier scene.
  - - {node: 11, width: 440, height: 480}
    - {node: 10, height: 300}
