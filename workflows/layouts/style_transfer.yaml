columns:
  - - note: Start here
      height: 150
      text: |
        A painterly code, by the method of Wu et al.

        1. Pick your picture in **Load Image**.
        2. Type your link in **QArt Solver**.
        3. Press **Run**. The first run downloads VGG-16 (550 MB). Only a picture that scans is saved.
    - {node: 1, height: 420}
  - - {node: 2, width: 210}
  - - {node: 3, height: 450, drop: 260}
  - - {node: 7, width: 230}
  - - {node: 4, width: 230, drop: 260}
  - - {node: 5, height: 370, drop: 260}
  - - {node: 6, width: 380, height: 440}
    - note: In the style of another picture
      height: 110
      text: |
        Add a Load Image with a painting, and wire it to **QR Style Transfer**'s `style`. Then set
        **QR Lab Renderer**'s `method` and **QArt Solver**'s advanced `target` to `scanner`.
    - note: To protect a face or a logo
      height: 110
      text: |
        Add a **second** Load Image with the same picture, paint in its mask editor, and wire its MASK to
        **QR Depth Priority**'s `mask`. The first loader's MASK is the file's transparency: what you paint there turns white.
thumbnail: examples/pictures/starry-night.jpg
