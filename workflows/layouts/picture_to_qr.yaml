columns:
  - - note: Start here
      width: 300
      height: 190
      text: |
        1. Pick or upload your picture below.
        2. Type your link in **QArt Solver**. A shorter link shows more of the picture.
        3. Press **Run**. Only a picture that scans is saved.

        Faces are found and left alone. To protect anything else, right-click the picture, choose **Open in MaskEditor** and paint over it.
    - {node: 1, height: 480}
  - - {node: 2, height: 130}
    - 3
  - - 4
    - 5
  - - {node: 6, width: 400, height: 780}
    - note: Robustness
      height: 130
      text: |
        A higher **robustness** in QArt Solver scans more easily:

        - 0.2 for a screen
        - 0.5 for general use
        - 0.9 for small print and distance
figure: docs/images/workflow.png
