"""Write the face detector's model file from the weights that YuNet's authors publish on PyPI.

Their `yuface` wheel holds the weights as arrays in a compiled library. This script reads the arrays without running
the library, and builds the ONNX graph that `cv2.FaceDetectorYN` loads. It works on any platform:

    pip install onnx pyelftools
    pip download yuface==2023.5.1 --no-deps --python-version 3.11 --platform manylinux2014_x86_64
    python training/export_yunet.py yuface-2023.5.1-*.whl

The architecture is that of Wu, Peng and Yu, "YuNet: A Tiny Millisecond-level Face Detector" (2023).
"""

import argparse
import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from elftools.elf.elffile import ELFFile
from onnx import helper, numpy_helper

OUTPUT = Path(__file__).parents[1] / "qrcore/subject/weights/yunet.onnx"
STRIDES = (8, 16, 32)
HEADS = {"cls": 1, "obj": 1, "bbox": 4, "kps": 10}  # The number of values that each head predicts for a cell.
LAYER_PREFIXES = ("backbone__", "neck__", "bbox_head__")
OPSET, IR_VERSION = 11, 6  # OpenCV 4.8 reads these versions.


def read_weights(wheel: Path) -> dict[str, np.ndarray]:
    """Return the flat float32 arrays in the wheel's library, by symbol name."""
    with zipfile.ZipFile(wheel) as archive:
        library = ELFFile(io.BytesIO(archive.read("yuface/libfacedetection.so")))
    section: Any = library.get_section_by_name(".data")
    symbols: Any = library.get_section_by_name(".dynsym")
    data = section.data()
    return {
        symbol.name: np.frombuffer(data, "<f4", symbol["st_size"] // 4, symbol["st_value"] - section["sh_addr"])
        for symbol in symbols.iter_symbols()
        if symbol.name.startswith(LAYER_PREFIXES)
    }


class Graph:
    """An ONNX graph under construction. Each method adds layers and returns the name of their output."""

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray, output: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = output or f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}_weight"], self.weights[f"{name}_bias"]

    def stem(self, x: str) -> str:
        """Add the first convolution. The library stores each of its 3 x 3 x 3 kernels in a row of 32 values."""
        weight, bias = self.layer("backbone__model0_pw")
        kernel = weight.reshape(len(bias), 32)[:, :27].reshape(-1, 3, 3, 3).transpose(0, 3, 1, 2)
        return self.add("Relu", self.add("Conv", x, kernel, bias, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2]))

    def separable(self, x: str, name: str, *, relu: bool = True) -> str:
        """Add a pointwise convolution and a depthwise one."""
        weight, bias = self.layer(f"{name}_pw")
        x = self.add("Conv", x, weight.reshape(len(bias), -1, 1, 1), bias, kernel_shape=[1, 1])
        weight, bias = self.layer(f"{name}_dw")
        kernel = weight.reshape(3, 3, 1, -1).transpose(3, 2, 0, 1)
        x = self.add("Conv", x, kernel, bias, kernel_shape=[3, 3], pads=[1] * 4, group=len(bias))
        return self.add("Relu", x) if relu else x

    def stage(self, x: str, number: int, *, pool: bool = True) -> str:
        if pool:
            x = self.add("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
        return self.separable(self.separable(x, f"backbone__model{number}_dp1"), f"backbone__model{number}_dp2")

    def upsample(self, x: str) -> str:
        region, scales = np.zeros(0, np.float32), np.array([1, 1, 2, 2], np.float32)
        return self.add(
            "Resize",
            x,
            region,
            scales,
            mode="nearest",
            nearest_mode="floor",
            coordinate_transformation_mode="asymmetric",
        )

    def head(self, x: str, kind: str, level: int) -> onnx.ValueInfoProto:
        """Add one output, with the name and the shape [1, cells, values] that OpenCV expects."""
        name, values = f"{kind}_{STRIDES[level]}", HEADS[kind]
        x = self.separable(x, f"bbox_head__multi_level_{kind}__{level}", relu=False)
        if kind in ("cls", "obj"):
            x = self.add("Sigmoid", x)
        self.add(
            "Reshape", self.add("Transpose", x, perm=[0, 2, 3, 1]), np.array([1, -1, values], np.int64), output=name
        )
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, f"cells_{STRIDES[level]}", values])


def build_model(weights: dict[str, np.ndarray]) -> onnx.ModelProto:
    """Return YuNet for BGR pictures in 0..255 whose sides are multiples of 32."""
    graph = Graph(weights)
    x = graph.separable(graph.stem("input"), "backbone__model0_dp")
    fine = graph.stage(graph.stage(graph.stage(x, 1), 2, pool=False), 3)
    middle = graph.stage(fine, 4)
    coarse = graph.separable(graph.stage(middle, 5), "neck__lateral_convs__2")
    middle = graph.separable(graph.add("Add", middle, graph.upsample(coarse)), "neck__lateral_convs__1")
    fine = graph.separable(graph.add("Add", fine, graph.upsample(middle)), "neck__lateral_convs__0")
    outputs = [graph.head(x, kind, level) for kind in HEADS for level, x in enumerate((fine, middle, coarse))]
    picture = helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, [1, 3, "height", "width"])
    return helper.make_model(
        helper.make_graph(graph.nodes, "yunet", [picture], outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheel", type=Path, help="a Linux wheel of yuface 2023.5.1")
    parser.add_argument("-o", "--output", type=Path, default=OUTPUT)
    arguments = parser.parse_args()
    model = build_model(read_weights(arguments.wheel))
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, arguments.output)


if __name__ == "__main__":
    main()
