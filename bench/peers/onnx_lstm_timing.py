"""Times ONNX Runtime on a bidirectional LSTM with its input projection, quantised to int8. Weights are random."""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

from turns import print_rate


def lstm(d: int, random: np.random.Generator) -> onnx.ModelProto:
    weights = [numpy_helper.from_array(random.normal(0, 0.05, (2, 4 * d, d)).astype(np.float32), name) for name in "WR"]
    node = helper.make_node("LSTM", ["x", "W", "R"], ["y"], hidden_size=d, direction="bidirectional")
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["length", "batch", d])
    y = helper.make_tensor_value_info("y", TensorProto.FLOAT, None)
    graph = helper.make_graph([node], "lstm", [x], [y], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("dim", "batch", "length", "threads", "turns"):
        parser.add_argument(f"--{name}", type=int, required=True)
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    random = np.random.default_rng(1)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = args.threads
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lstm.onnx")
        quantize_dynamic(lstm(args.dim, random), path, weight_type=QuantType.QInt8)
        session = onnxruntime.InferenceSession(path, options)
    inputs = {"x": random.normal(size=(args.length, args.batch, args.dim)).astype(np.float32)}
    about = f"ONNX Runtime {onnxruntime.__version__}"
    print_rate(about, args.turns, args.length * args.batch, lambda: session.run(None, inputs))


if __name__ == "__main__":
    main()
