columns:
  - - note: Start here
      height: 150
      text: |
        1. In **Load Image**, pick a picture QR code that scans badly. To try one, upload this pack's `examples/broken-code.jpg`.
        2. Press **Run**. **QR Repair** shows the text that it recovered: check it.
        3. If it cannot recover the text, type it in and run again.
    - {node: 1, height: 420}
  - - {node: 2, height: 340}
  - - {node: 3, height: 370}
  - - {node: 4, width: 420, height: 480}
thumbnail: examples/broken-code.jpg
