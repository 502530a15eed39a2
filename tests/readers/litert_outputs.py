"""Runs a .tflite file with LiteRT: litert_outputs.py NETWORK INPUT OUTPUT INDEX...

INPUT holds raw floats, four for each pixel of each image. OUTPUT gets each image's outputs of those indices.
"""

import sys

import numpy as np
from ai_edge_litert.interpreter import Interpreter

network, source, target, *indices = sys.argv[1:]
interpreter = Interpreter(network)
interpreter.allocate_tensors()
(given,) = interpreter.get_input_details()
outputs = interpreter.get_output_details()
with open(target, "wb") as file:
    for image in np.fromfile(source, np.float32).reshape(-1, *given["shape"][:3], 4):
        interpreter.set_tensor(given["index"], np.ascontiguousarray(image[..., :3]))
        interpreter.invoke()
        for index in indices:
            file.write(interpreter.get_tensor(outputs[int(index)]["index"]).tobytes())
