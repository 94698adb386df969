columns:
  - - note: Start here
      width: 300
      height: 190
      text: |
        1. Pick or upload your logo below, as SVG or PNG.
        2. Type your link in **QArt Solver**. For exact brand colours, type them in **ink** and **paper**, such as **#14284b**.
        3. Choose **dots** and **finders** in **QR Lab Renderer**.
        4. Press **Run**. You get a PNG, and a vector file at the **width** set in **QR Save (vector)**.
    - {node: 1, height: 450}
  - - 3
  - - 4
    - 5
  - - {node: 6, width: 320, height: 650}
  - - {node: 7, width: 320, height: 650}
