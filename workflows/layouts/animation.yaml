columns:
  - - note: Start here
      width: 320
      height: 190
      text: |
        1. Pick or upload a GIF, WebP or APNG below.
        2. Type your link in **QArt Solver**. Its **frames** switch gives all frames one code.
        3. Press **Run**. Every frame of the saved file is checked.

        To use a video model, wire its decoded frames to the solver's **image**, delete the loader, and set the advanced **fps** in **QR Save**.
    - {node: 1, height: 450}
  - - 3
  - - {node: 4, width: 240}
  - - {node: 6, width: 420, height: 820}
