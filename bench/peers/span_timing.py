"""Times the training of span_peer.py's network. Batches are built, and on the device, before the clock starts."""

import argparse
import gc
import random
import sys

import torch

import span_peer as peer
from span_data import batch_of, read_squad, read_vectors
from turns import print_rate

RATE = 1e-3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", help="questions in SQuAD's layout")
    parser.add_argument("vectors", help="in GloVe's format")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--precision", choices=["fp32", "bf16"], default="bf16")
    for name, default in {"dim": 64, "batch": 32, "dropout": 0.1, "turns": 3, "threads": 2}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    random.seed(1)
    torch.manual_seed(1)
    torch.set_flush_denormal(True)
    torch.set_num_threads(args.threads)
    rows, vectors = read_vectors(args.vectors, sys.maxsize)
    examples = read_squad(args.train, rows)
    batches = [
        ({name: part.to(args.device) for name, part in batch_of(group).items()}, peer.targets_of(group).to(args.device))
        for group in peer.batches(examples, args.batch, True)
    ]
    model = peer.SpanReader(vectors, args.dim, args.dropout, pooling=True).to(args.device)
    optimizers = peer.optimizers_of(model, RATE)

    def work() -> None:
        for batch, targets in batches:
            peer.learn(model, optimizers, batch, targets, args.precision)
        torch.get_device_module(args.device).synchronize()

    gc.freeze()  # or Python's collector would walk the data while the clock runs
    print_rate(f"PyTorch {torch.__version__}", args.turns, len(examples), work)


if __name__ == "__main__":
    main()
