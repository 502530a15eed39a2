"""Times the landmark network on the host with Marey, LiteRT and ONNX Runtime, in one run.

usage: network_peers.py MAREY_BENCH NETWORK.tflite, after pip install ai-edge-litert onnx onnxruntime tflite
"""

import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

litert, onnx, onnxruntime, tflite = map(
    importlib.import_module, ["ai_edge_litert.interpreter", "onnx", "onnxruntime", "tflite"]
)


class OnnxCopy:
    """The same network for ONNX Runtime, with channels first as that prefers."""

    def __init__(self, file: Path) -> None:
        self.model = tflite.Model.GetRootAsModel(file.read_bytes(), 0)
        self.graph = self.model.Subgraphs(0)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.weights: dict[int, Any] = {}
        self.names = {self.graph.Inputs(0): "input"}
        for index in range(self.graph.OperatorsLength()):
            layer = self.graph.Operators(index)
            kind = tflite.opcode2name(self.model.OperatorCodes(layer.OpcodeIndex()).BuiltinCode())
            if kind == "DEQUANTIZE":
                self.weights[layer.Outputs(0)] = self.stored(layer.Inputs(0), np.float16).astype(np.float32)
            else:
                self.names[layer.Outputs(0)] = self.translate(kind, layer)

    def shape(self, tensor: int) -> Any:
        return self.graph.Tensors(tensor).ShapeAsNumpy()

    def stored(self, tensor: int, number: type) -> Any:
        data = self.model.Buffers(self.graph.Tensors(tensor).Buffer()).DataAsNumpy()
        return data.view(number).reshape(self.shape(tensor))

    def node(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input that is no name is a constant."""
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        name = f"node{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(kind, names, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name

    def translate(self, kind: str, layer: Any) -> str:
        first, *others = layer.InputsAsNumpy()
        source = self.names[first]
        if kind in ("CONV_2D", "DEPTHWISE_CONV_2D"):
            return self.convolution(kind == "DEPTHWISE_CONV_2D", layer)
        if kind == "ADD":
            total = self.node("Add", source, self.names[others[0]])
            return self.activation(total, options_of(layer, tflite.AddOptions))
        if kind == "PAD":
            sides = self.stored(others[0], np.int32)[[0, 3, 1, 2]]
            return self.node("Pad", source, sides.T.flatten().astype(np.int64))
        if kind == "MAX_POOL_2D":
            return self.node("MaxPool", source, kernel_shape=[2, 2], strides=[2, 2])
        if kind == "RESIZE_BILINEAR":
            return self.node("Resize", source, "", np.array([1, 1, 2, 2], np.float32), mode="linear")
        if kind == "RESHAPE":
            return self.node("Flatten", source)
        if kind == "LOGISTIC":
            return self.node("Sigmoid", source)
        raise ValueError(f"the layer {kind} has no translation")

    def convolution(self, is_depthwise: bool, layer: Any) -> str:
        source, weights, biases = layer.InputsAsNumpy()
        options = options_of(layer, tflite.DepthwiseConv2DOptions if is_depthwise else tflite.Conv2DOptions)
        filters = self.weights[weights].transpose((3, 0, 1, 2) if is_depthwise else (0, 3, 1, 2))
        stride = options.StrideW()
        reach = (self.shape(layer.Outputs(0))[1] - 1) * stride + filters.shape[2]
        padding = max(int(reach - self.shape(source)[1]), 0)
        result = self.node(
            "Conv",
            self.names[source],
            filters,
            self.weights[biases],
            strides=[stride] * 2,
            pads=[padding // 2] * 2 + [padding - padding // 2] * 2,
            group=len(filters) if is_depthwise else 1,
        )
        return self.activation(result, options)

    def activation(self, name: str, options: Any) -> str:
        if options.FusedActivationFunction() == tflite.ActivationFunctionType.NONE:
            return name
        return self.node("Clip", name, np.float32(0), np.float32(6))

    def serialised(self) -> Any:
        declared = partial(onnx.helper.make_tensor_value_info, elem_type=onnx.TensorProto.FLOAT)
        inputs = [declared("input", shape=self.shape(self.graph.Inputs(0))[[0, 3, 1, 2]].tolist())]
        outputs = [declared(self.names[tensor], shape=None) for tensor in self.graph.OutputsAsNumpy()]
        graph = onnx.helper.make_graph(self.nodes, "network", inputs, outputs, self.constants)
        versions = [onnx.helper.make_opsetid("", 17)]
        return onnx.helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()


def options_of(layer: Any, kind: Any) -> Any:
    options = kind()
    options.Init(layer.BuiltinOptions().Bytes, layer.BuiltinOptions().Pos)
    return options


def median_ms(run: Callable[[], object]) -> float:
    times = []
    for _ in range(100):
        begin = time.perf_counter()
        run()
        times.append(time.perf_counter() - begin)
    return 1000 * float(np.median(times))


def main(bench: str, network: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([bench, "network-speed", "--device", "none", "--json", f"{folder}/b.json"], check=True)
    copy = OnnxCopy(Path(network)).serialised()
    crop = np.random.default_rng(1).random((1, 256, 256, 3), np.float32)
    for threads in (1, os.cpu_count()):
        interpreter = litert.Interpreter(network, num_threads=threads)
        interpreter.allocate_tensors()
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], crop)
        litert_ms = median_ms(interpreter.invoke)

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(copy, options)
        run = partial(session.run, None, {"input": crop.transpose(0, 3, 1, 2).copy()})
        landmarks = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
        np.testing.assert_allclose(run()[0], landmarks, atol=0.05)
        print(f"{threads} threads, ms a crop: LiteRT {litert_ms:.2f}, ONNX Runtime {median_ms(run):.2f}")
        del session  # Its threads would go on spinning.


if __name__ == "__main__":
    main(*sys.argv[1:])
