columns:
  - - {node: 1, height: 420}
    - {node: 8, height: 420}
  - - note: Start here
      height: 150
      text: |
        1. Pick your picture in the upper loader, and a painting with bold strokes in the lower one.
        2. Type your link in **QArt Solver**.
        3. Press **Run**. The first run downloads VGG-16 (550 MB). Only a picture that scans is saved.
    - 3
  - - 7
    - 4
    - note: The look of Wu et al.
      height: 150
      text: |
        For black and white modules in the picture's own texture, delete the lower loader. Then set **method** to **wu**, and the solver's advanced **target** to **threshold**.
  - - 5
  - - {node: 6, width: 340, height: 650}
