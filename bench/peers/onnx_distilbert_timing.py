"""Times a network of DistilBERT's shape in ONNX Runtime, in int8, on one question and its paragraph.

Its weights are random, and neither tokenising nor the embeddings are counted.
"""

import argparse
import logging
import tempfile
import warnings

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from turns import print_rate

SHAPE = (1, 172, 768)  # about SQuAD's mean question and paragraph, in word pieces


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.heads, self.out, self.norm = nn.Linear(768, 2304), nn.Linear(768, 768), nn.LayerNorm(768)
        self.feed = nn.Sequential(nn.Linear(768, 3072), nn.GELU(), nn.Linear(3072, 768))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.heads(x).view(1, -1, 3, 12, 64).permute(2, 0, 3, 1, 4)
        mixed = (q @ k.transpose(-1, -2) / 8).softmax(-1) @ v
        x = self.norm(x + self.out(mixed.transpose(1, 2).reshape(1, -1, 768)))
        return self.norm(x + self.feed(x))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=3)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        path, quantized = f"{folder}/fp32.onnx", f"{folder}/int8.onnx"
        blocks = nn.Sequential(*(Block() for _ in range(6))).eval()
        torch.onnx.export(blocks, torch.zeros(SHAPE), path, input_names=["x"], dynamo=False, opset_version=17)
        extra = {"DefaultTensorType": TensorProto.FLOAT}
        quantize_dynamic(path, quantized, weight_type=QuantType.QInt8, extra_options=extra)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = args.threads
        session = onnxruntime.InferenceSession(quantized, options)
    x = np.random.default_rng(1).normal(size=SHAPE).astype(np.float32)
    print_rate(f"ONNX Runtime {onnxruntime.__version__}", args.turns, 1, lambda: session.run(None, {"x": x}))


if __name__ == "__main__":
    main()
