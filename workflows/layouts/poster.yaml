columns:
  - - note: Start here
      width: 300
      height: 170
      text: |
        1. Pick or upload your poster below.
        2. Type your link in **QArt Solver**, and set the code's **size**.
        3. Press **Run**. The code avoids lettering, faces and other codes, and the rest of the poster is untouched.

        To place it yourself, set **placement** to **position**. Or paint its place in the mask editor, and move the **painted** link from **keep** to **placement_mask**.
    - {node: 1, height: 500}
  - - 2
    - {node: 3, height: 560}
  - - {node: 4, height: 270}
    - {node: 5, height: 400}
  - - {node: 6, width: 420, height: 540}
    - note: For print
      height: 130
      text: |
        - Set **robustness** to 0.9.
        - Save with **QR Save**, and wire **source** to it.
        - It keeps CMYK, the DPI and transparency.
        - **QR Print Size** says from how far it scans.
