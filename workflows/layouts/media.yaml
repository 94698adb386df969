columns:
  - - note: Start here
      width: 300
      height: 190
      text: |
        1. Pick or upload your picture below.
        2. Type your link in **QArt Solver**, and choose its **medium**: woodcut, engraving, halftone, oil or mosaic.
        3. Press **Run**. The picture is redrawn, and its own strokes carry the code.
    - {node: 1, height: 480}
  - - 3
  - - 4
    - 5
  - - {node: 6, width: 400, height: 760}
    - note: Ink, detail and seed
      height: 150
      text: |
        - Type an **ink** in QArt Solver, such as **navy**, to print a woodcut, engraving or halftone in that one colour. Then **svg** and **pdf** are all outlines.
        - **detail** in QR Lab Renderer goes from coarse strokes (0) to fine ones (1).
        - Another **seed** gives another take.
