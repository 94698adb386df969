columns:
  - - note: Start here
      width: 320
      height: 220
      text: |
        1. Download the three files of FLUX.2 klein 4B that the editor offers.
        2. Describe the picture in **Prompt**.
        3. Type your link in **QR Scan Guidance**. A shorter link shows more of the picture.
        4. Press **Run**. Only a picture that scans is saved.

        This needs a ComfyUI that supports FLUX.2 klein. The settings have not been tried with a trained model.
    - 1
    - 11
    - 12
  - - {node: 2, height: 150}
    - {node: 5, height: 230}
    - 4
    - 15
  - - 13
    - {node: 14, collapsed: true}
    - {node: 3, collapsed: true}
    - {node: 6, collapsed: true}
    - {node: 7, collapsed: true}
    - 8
  - - 9
  - - {node: 10, width: 340, height: 650}
models:
  1:
    - name: flux-2-klein-4b.safetensors
      url: https://huggingface.co/Comfy-Org/flux2-klein/resolve/main/split_files/diffusion_models/flux-2-klein-4b.safetensors
      directory: diffusion_models
  11:
    - name: qwen_3_4b.safetensors
      url: https://huggingface.co/Comfy-Org/z_image_turbo/resolve/main/split_files/text_encoders/qwen_3_4b.safetensors
      directory: text_encoders
  12:
    - name: flux2-vae.safetensors
      url: https://huggingface.co/Comfy-Org/flux2-dev/resolve/main/split_files/vae/flux2-vae.safetensors
      directory: vae
