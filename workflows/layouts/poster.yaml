columns:
  - - note: Start here
      width: 300
      height: 220
      text: |
        1. Pick or upload your poster below.
        2. Type your link in **QArt Solver**, and set the code's **size**.
        3. Press **Run**. The code avoids lettering, faces and other codes, and the rest of the poster is untouched.

        To place it yourself, set **placement** to **position**. Or paint its place in the mask editor, and move the **painted** link from **keep** to **placement_mask**.
    - {node: 1, height: 500}
  - - {node: 2, height: 130}
    - 3
  - - 4
    - 5
  - - {node: 6, width: 400, height: 800}
    - note: For print
      height: 130
      text: |
        - Set **robustness** to 0.9.
        - Set the **format** of **QR Save** to **tif** or **pdf**. They keep CMYK and the DPI.
        - **QR Print Size** says from how far it scans.
