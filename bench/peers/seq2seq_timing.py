"""Times seq2seq_peer.py's network on the work that dynctx does. Only training can take a GPU.

It translates and embeds with the weights of a dynctx model, so both sides write the same words. As in dynctx, a source
has no <bos> or <eos>.
"""

import argparse
import gc
import json
import random
from collections.abc import Callable

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

import seq2seq_peer as peer
from turns import print_rate

Work = tuple[int, Callable[[], object]]  # how many things it handles, and the work


def load(path: str) -> tuple[peer.Translator, dict[str, int], list[str]]:
    """The model, its source words' rows and its target words. Each vocabulary gains a first row, for padding."""
    with safe_open(path, "pt") as file:
        about = json.loads(file.metadata()["dynctx"])
    split, tensors = about["options"]["sourceVocabulary"], load_file(path)
    sources, targets = ["<pad>", *about["vocabulary"][:split]], ["<pad>", *about["vocabulary"][split:]]

    def padded(name: str, value: float = 0) -> Tensor:
        return torch.cat([torch.full_like(tensors[name][:1], value), tensors[name]])

    weights = {
        "source.weight": padded("source.embedding"),
        "target.weight": padded("target.embedding"),
        "score.weight": tensors["attention.key"].T,
        "mix.weight": tensors["combine.weight"],
        "mix.bias": tensors["combine.bias"],
        "output.weight": padded("output.weight"),
        "output.bias": padded("output.bias", -1e4),
    }
    for lstm, name in {"encoder": "encoder.forward", "decoder": "decoder"}.items():
        bias = tensors[f"{name}.bias"]
        weights |= {f"{lstm}.weight_{part}_l0": tensors[f"{name}.weight_{part}"] for part in ("ih", "hh")}
        weights |= {f"{lstm}.bias_ih_l0": bias, f"{lstm}.bias_hh_l0": torch.zeros_like(bias)}
    model = peer.Translator(len(sources), len(targets), about["options"]["dim"], 0)
    model.load_state_dict(weights)
    return model.eval(), {word: row for row, word in enumerate(sources)}, targets


def training(args: argparse.Namespace, precision: torch.autocast) -> Work:
    sources, targets = peer.read(args.source), peer.read(args.target)
    source_words, target_words = peer.vocabulary(sources), peer.vocabulary(targets)
    xs, ys = [x[1:-1] for x in peer.encode(sources, source_words)], peer.encode(targets, target_words)
    dim, size, rate, dropout = (peer.DEFAULTS[name] for name in ("dim", "batch", "rate", "dropout"))
    batches = peer.draw_batches(xs, ys, size, len(xs) if args.pairs >= len(xs) else args.pairs // size, args.device)
    model = peer.Translator(len(source_words), len(target_words), dim, dropout).to(args.device)
    optimizer = torch.optim.Adam(model.parameters(), rate, fused=True)

    def work() -> None:
        peer.train(model, optimizer, batches, precision)
        torch.get_device_module(args.device).synchronize()

    return sum(len(source) for source, *_ in batches), work


def inference(args: argparse.Namespace, precision: torch.autocast) -> Work:
    model, rows, words = load(args.model)
    lines = peer.read(args.sentences)

    def translate(sentences: list[Tensor]) -> list[str]:
        return [" ".join(words[word] for word in row) for row in peer.translate(model, sentences, "cpu")]

    def embed(sentences: list[Tensor]) -> list[Tensor]:
        groups = peer.by_length(sentences, peer.INFERENCE_BATCH)
        return [model.encoder(model.source(peer.stack(sentences, group, "cpu")))[0].mean(1) for group in groups]

    def work() -> list[str | Tensor]:
        call = translate if args.work == "translate" else embed
        sentences = [torch.tensor([rows.get(word, peer.UNK) for word in line]) for line in lines]
        with torch.inference_mode(), precision:
            return [one for at in range(0, len(lines), args.call) for one in call(sentences[at : at + args.call])]

    return len(lines), work


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--precision", choices=["fp32", "bf16"], default="fp32")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--threads", type=int)
    parser.set_defaults(device="cpu")
    works = parser.add_subparsers(dest="work", required=True)
    train = works.add_parser("train")
    train.add_argument("source")
    train.add_argument("target")
    train.add_argument("pairs", type=int, help="how many to time; the vocabularies come from all")
    train.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    for name in ("translate", "embed"):
        work = works.add_parser(name)
        work.add_argument("model")
        work.add_argument("sentences")
        work.add_argument("call", type=int, help="sentences a call")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    random.seed(1)
    torch.manual_seed(1)
    torch.set_flush_denormal(True)
    if args.threads:
        torch.set_num_threads(args.threads)
    precision = torch.autocast(args.device, torch.bfloat16, enabled=args.precision == "bf16")
    count, work = (training if args.work == "train" else inference)(args, precision)
    gc.freeze()  # or Python's collector would walk the data while the clock runs
    print_rate(f"PyTorch {torch.__version__}", args.turns, count, work)


if __name__ == "__main__":
    main()
