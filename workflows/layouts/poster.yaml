columns:
  - - note: Start here
      height: 130
      text: |
        1. Pick your poster in **Load Image**.
        2. Type your link in **QArt Solver**, and set the code's `size` there.
        3. Press **Run**. The code keeps clear of the subject, and the rest is untouched.

        To place it yourself, set `placement` to `position`, then `x` and `y`.
    - {node: 1, height: 380}
    - note: To paint its place
      height: 120
      text: |
        Add a **second** Load Image with the same picture and paint in its mask editor. Wire its MASK to
        **QArt Solver**'s `placement_mask` to put the code there, or to **QR Depth Priority**'s `mask` to keep it away.
        The first loader's MASK is the file's transparency: what you paint there turns white.
  - - {node: 2, width: 210}
  - - {node: 3, height: 450, drop: 290}
  - - {node: 4, width: 210}
  - - {node: 5, height: 340, drop: 290}
  - - {node: 6, width: 420, height: 480}
    - note: For print
      height: 90
      text: |
        Set `robustness` to 0.9 and wire **QR Decode Check**'s `passed` to a **QR Print Size** node. It says from how far
        the print scans, and saves it with the right DPI.
thumbnail: examples/pictures/rocket.jpg
