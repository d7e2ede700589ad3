"""Times one of sacreBLEU's metrics from files to each system's score. The reference is prepared once for them all."""

import argparse
from functools import partial
from pathlib import Path

import sacrebleu

from turns import print_rate


def read(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("systems", type=Path, nargs="+")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--method", choices=["bleu", "chrf", "chrf++", "ter"], required=True)
    parser.add_argument("--tokenizer", default="13a")
    args = parser.parse_args()
    create = {
        "bleu": partial(sacrebleu.BLEU, tokenize=args.tokenizer),
        "chrf": sacrebleu.CHRF,
        "chrf++": partial(sacrebleu.CHRF, word_order=2),
        "ter": sacrebleu.TER,
    }[args.method]

    def score() -> list[float]:
        metric = create(references=[read(args.reference)])
        return [metric.corpus_score(read(system), None).score for system in args.systems]

    print_rate(f"sacreBLEU {sacrebleu.__version__}", args.turns, len(read(args.reference)) * len(args.systems), score)


if __name__ == "__main__":
    main()
