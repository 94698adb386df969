columns:
  - - note: Start here
      height: 130
      text: |
        1. Pick your picture in **Load Image**.
        2. Type your link in **QArt Solver**. A shorter one shows more of the picture.
        3. Press **Run**. Only a picture that scans is saved.

        `robustness`: 0.2 for a screen, 0.5 for general use, 0.9 for print.
    - {node: 1, height: 380}
    - note: To protect a face or a logo
      height: 100
      text: |
        Add a **second** Load Image with the same picture, paint in its mask editor, and wire its MASK to
        **QR Depth Priority**'s `mask`. The first loader's MASK is the file's transparency: what you paint there turns white.
  - - {node: 2, width: 210}
  - - {node: 3, height: 450, drop: 290}
  - - {node: 4, width: 210}
  - - {node: 5, height: 340, drop: 290}
  - - {node: 6, width: 420, height: 480}
thumbnail: examples/pictures/great-wave.jpg
figure: docs/images/workflow.png
