columns:
  - - note: Start here
      height: 170
      text: |
        1. Pick your picture in **Load Image**.
        2. Type your link in **QArt Solver**. A shorter one shows more of the picture.
        3. Press **Run**. Only a picture that scans is saved.

        `robustness`: 0.2 for a screen, 0.5 for general use, 0.9 for print.
    - {node: 1, height: 380}
  - - 2
    - {node: 3, height: 480}
  - - 4
    - {node: 5, height: 380}
  - - {node: 6, width: 480, height: 520}
    - note: To protect a face or a logo
      height: 100
      text: |
        Add a **second** Load Image with the same picture, paint in its mask editor, and wire its MASK to
        **QR Depth Priority**'s `mask`. The first loader's MASK is the file's transparency: what you paint there turns white.
thumbnail: examples/pictures/great-wave.jpg
