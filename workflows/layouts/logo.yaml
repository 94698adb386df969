columns:
  - - note: Start here
      width: 300
      height: 190
      text: |
        1. Pick or upload your logo below, as SVG or PNG.
        2. Type your link in **QArt Solver**. For exact brand colours, type them in **ink** and **paper**, such as **#14284b**.
        3. Choose **dots** and **finders** in **QR Lab Renderer**.
        4. Press **Run**. You get a PNG, and a vector file at the **width** set in **QR Save**.
    - {node: 1, height: 450}
  - - {node: 3, height: 520}
  - - {node: 4, height: 270}
    - {node: 5, height: 370}
  - - {node: 6, width: 380, height: 290}
    - {node: 7, height: 440}
