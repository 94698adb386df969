columns:
  - - note: Start here
      width: 300
      height: 270
      text: |
        1. Pick a checkpoint, and two ControlNets made for it: a **depth** one, and a **QR** or **brightness** one.
        2. Describe the picture in **Prompt**, and type your link in **QArt Solver**.
        3. Press **Run**. Only a picture that scans is saved.

        The first sampler paints a reference. The second paints from its depth and the solved symbol. A 100 MB depth model is downloaded on first use.

        The settings have not been tried with trained models.
    - 1
    - {node: 2, height: 130}
    - {node: 3, height: 90}
    - {node: 4, collapsed: true}
    - {node: 5, collapsed: true}
    - {node: 6, collapsed: true}
  - - {node: 7, collapsed: true}
    - 8
    - {node: 9, collapsed: true}
  - - {node: 10, collapsed: true}
    - 11
    - 12
    - {node: 13, collapsed: true}
    - 14
    - 15
  - - {node: 16, collapsed: true}
    - {node: 17, collapsed: true}
    - 18
    - {node: 19, collapsed: true}
  - - 20
    - 21
  - - {node: 22, width: 320, height: 650}
models:
  1:
    - name: v1-5-pruned-emaonly-fp16.safetensors
      url: https://huggingface.co/Comfy-Org/stable-diffusion-v1-5-archive/resolve/main/v1-5-pruned-emaonly-fp16.safetensors
      directory: checkpoints
  11:
    - name: control_v11f1p_sd15_depth_fp16.safetensors
      url: https://huggingface.co/comfyanonymous/ControlNet-v1-1_fp16_safetensors/resolve/main/control_v11f1p_sd15_depth_fp16.safetensors
      directory: controlnet
  14:
    - name: control_v1p_sd15_qrcode_monster.safetensors
      url: https://huggingface.co/monster-labs/control_v1p_sd15_qrcode_monster/resolve/main/control_v1p_sd15_qrcode_monster.safetensors
      directory: controlnet
