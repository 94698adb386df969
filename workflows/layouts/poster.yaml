columns:
  - - note: Start here
      height: 130
      text: |
        1. Pick your poster in **Load Image**.
        2. Type your link in **QArt Solver**, and set `size`.
        3. Press **Run**. The code goes off the subject; the rest is untouched.

        To place it yourself, set `placement` to `position`, then `x` and `y`.
    - {node: 1, height: 420}
  - - {node: 2, width: 210}
  - - {node: 3, height: 450, drop: 170}
  - - {node: 4, width: 210}
  - - {node: 5, height: 370, drop: 170}
  - - {node: 6, width: 420, height: 480}
    - note: To paint where it goes, or what to avoid
      height: 110
      text: |
        Add a **second** Load Image with the same picture and paint in its mask editor. Wire its MASK to
        **QArt Solver**'s `placement_mask` to put the code there, or to **QR Depth Priority**'s `mask` to keep it away.
        The first loader's MASK is the file's transparency: what you paint there turns white.
thumbnail: examples/pictures/rocket.jpg
