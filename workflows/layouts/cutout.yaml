columns:
  - - note: Start here
      width: 300
      height: 210
      text: |
        1. Pick or upload a photograph with one clear subject.
        2. Type your link in **QArt Solver**.
        3. Press **Run**. The first run downloads SAM 2.1 (160 MB), which cuts the subject out.

        To use another outline, wire any mask to **subject** in QArt Solver, such as the mask of **Remove Background**.
    - {node: 1, height: 480}
  - - 2
    - 3
  - - 4
    - 5
  - - {node: 6, width: 400, height: 780}
