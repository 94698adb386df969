"""The three looks side by side, for the docs: `python -m benchmarks.looks`. Scans are simulated photographs."""

from PIL import Image

import qrcore

from .processes import URL
from .scoring import IMAGES, ROOT, contact_sheet, pictures

_LOOKS = {
    "default": {},
    "method wu": {"method": "wu"},
    "style: The Starry Night": {"style": ROOT / "examples" / "pictures" / "starry-night.jpg"},
}

if __name__ == "__main__":
    shown, labels = [], []
    for name in ("astronaut", "cat"):
        for look, options in _LOOKS.items():
            result = qrcore.make(Image.fromarray(pictures()[name]), URL, **options)
            shown.append(result.pixels)
            labels.append(f"{look}, score {result.report.score:.2f}")
            print(name, labels[-1])
    contact_sheet(shown, IMAGES / "styles.jpg", labels, columns=len(_LOOKS))
