"""Tests against a real ComfyUI server and a real browser, and the harness that runs them."""
