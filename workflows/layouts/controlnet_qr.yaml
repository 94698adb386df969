columns:
  - - note: Start here
      width: 340
      height: 270
      text: |
        1. Pick a checkpoint, and two ControlNets made for it: a **depth** one, and a **QR** or **brightness** one.
        2. Describe the picture in **Prompt**, and type your link in **QArt Solver**.
        3. Press **Run**. Only a picture that scans is saved.

        The first sampler paints a reference. The second paints anew from its depth and the solved symbol.
        The strengths are starting points, not tried with trained models. A brightness ControlNet wants less.

        **QR Depth Priority** downloads a 100 MB model on first use.
    - 1
    - {node: 2, height: 140}
    - {node: 3, height: 100}
  - [4, 5, 6, 7]
  - - {node: 8, height: 480}
    - 9
    - 10
    - 13
  - [11, 12, 14, 15]
  - - 16
    - 17
    - 18
    - 19
    - {node: 20, height: 220}
  - - {node: 22, width: 440, height: 480}
    - {node: 21, height: 270}
