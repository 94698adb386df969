columns:
  - - note: Start here
      width: 300
      height: 200
      text: |
        1. Pick or upload a picture QR code that scans badly.
        2. Press **Run**. **QR Repair** shows the text that it recovered. Check that it is right.
        3. If it cannot recover the text, type it in and run again.

        To protect a part of the artwork, right-click the picture, choose **Open in MaskEditor** and paint over it.
    - {node: 1, height: 480}
  - - {node: 2, height: 480}
    - {node: 5, height: 330, across: 750}
  - - {node: 3, width: 440, height: 480}
  - - {node: 4, width: 380, height: 760}
