columns:
  - - note: Start here
      width: 320
      height: 150
      text: |
        1. Pick or upload your picture or logo below.
        2. Type your link in **QR Proofs**, and press **Run**. You get nine codes, and each of them scans.
        3. Click the one that you like, and press **Run** again. **QR Save** gets it at full size.
    - {node: 1, height: 480}
  - - {node: 3, width: 700, height: 1030}
  - - {node: 6, width: 400, height: 760}
figure: docs/images/proofs-workflow.png
