"""The model and the training of examples/tagger.ts in PyTorch: python tagger_peer.py TRAIN TEST

It times a few steps of each configuration and trains with the fastest, once on shuffled batches as the example does,
and once on batches of like lengths, which spare it most padding. Each result is a line of JSON.
"""

import itertools
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

EPOCHS, BATCH, RATE, DROPOUT = 3, 32, 0.005, 0.25
WORD_SIZE, ENDING_SIZE, HIDDEN = 96, 32, 128
WARM_UP_STEPS, TRIAL_STEPS = 10, 30
FEATURES = [
    (lambda word, _: word.lower(), 2),
    (lambda word, _: (word[0].isupper(), word[-3:]), 2),
    (lambda _, tag: tag, 1),
]


def read(path: str) -> list[list[list[str]]]:
    blocks = Path(path).read_text(encoding="utf-8").strip().split("\n\n")
    return [[line.split()[:2] for line in block.splitlines()] for block in blocks]


def vocabulary(sentences: list, feature: Callable, least: int) -> dict:
    counts = Counter(feature(*token) for sentence in sentences for token in sentence)
    return {value: at + 1 for at, value in enumerate(value for value, count in counts.items() if count >= least)}


def encode(sentences: list, vocabularies: list[dict]) -> list[torch.Tensor]:
    """Each sentence as [tokens, features]."""
    pairs = [(feature, ids) for (feature, _), ids in zip(FEATURES, vocabularies, strict=True)]
    return [torch.tensor([[ids.get(of(*token), 0) for of, ids in pairs] for token in each]) for each in sentences]


def batches(sentences: list[torch.Tensor], batching: str) -> list[list[torch.Tensor]]:
    order = random.sample(sentences, len(sentences))
    if batching == "like lengths":
        order.sort(key=len)
    cut = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
    return random.sample(cut, len(cut))


class Tagger(nn.Module):
    def __init__(self, sizes: list[int], layout: str, precision: str, embeddings: str) -> None:
        super().__init__()
        self.layout, self.bf16, sparse = layout, precision == "bf16", embeddings == "sparse"
        self.words = nn.Embedding(sizes[0], WORD_SIZE, sparse=sparse)
        self.endings = nn.Embedding(sizes[1], ENDING_SIZE, sparse=sparse)
        packed = layout == "packed"
        # Padded, a bidirectional LSTM would read the padding first, so the second direction reads reversed sentences.
        self.lstms = nn.ModuleList(
            nn.LSTM(WORD_SIZE + ENDING_SIZE, HIDDEN, bidirectional=packed) for _ in range(1 if packed else 2)
        )
        self.output = nn.Linear(2 * HIDDEN, sizes[2])
        tables = [self.words.weight, self.endings.weight]
        dense = [*self.lstms.parameters(), *self.output.parameters()]
        for table in tables:
            nn.init.uniform_(table, -0.05, 0.05)
        for weight in dense:
            (nn.init.xavier_normal_ if weight.dim() == 2 else nn.init.zeros_)(weight)
        self.optimizers = [torch.optim.Adam(dense if sparse else dense + tables, RATE, fused=True)]
        if sparse:
            self.optimizers.append(torch.optim.SparseAdam(tables, RATE))

    def embed(self, ids: torch.Tensor) -> torch.Tensor:
        vectors = torch.cat([self.words(ids[:, 0]), self.endings(ids[:, 1])], 1)
        return nn.functional.dropout(vectors, DROPOUT, self.training)

    def forward(self, batch: list[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        """Each token's scores and tag."""
        lengths = torch.tensor([len(sentence) for sentence in batch])
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bf16):
            if self.layout == "packed":
                packed = pack_padded_sequence(pad_sequence(batch), lengths, enforce_sorted=False)
                ids = packed.data
                states = self.lstms[0](packed._replace(data=self.embed(ids)))[0].data
            else:
                ids = torch.cat(batch)
                inputs, longest = self.embed(ids), int(lengths.max())
                owners, times = (torch.arange(longest) < lengths[:, None]).nonzero(as_tuple=True)
                sides = []
                for lstm, steps in zip(self.lstms, (times, lengths[owners] - 1 - times), strict=True):
                    places = steps * len(batch) + owners
                    padded = inputs.new_zeros(longest * len(batch), inputs.shape[1]).index_copy_(0, places, inputs)
                    sides.append(lstm(padded.view(longest, len(batch), -1))[0].flatten(0, 1).index_select(0, places))
                states = torch.cat(sides, 1)
            return self.output(states).float(), ids[:, 2]

    def fit(self, some: list[list[torch.Tensor]]) -> float:
        """Returns the seconds that it took."""
        start = time.perf_counter()
        for batch in some:
            self.zero_grad()
            nn.functional.cross_entropy(*self(batch)).backward()
            for optimizer in self.optimizers:
                optimizer.step()
        return time.perf_counter() - start

    @torch.no_grad()
    def accuracy(self, sentences: list[torch.Tensor]) -> float:
        results = map(self.eval(), batches(sentences, "like lengths"))
        return torch.cat([scores.argmax(1) == tags for scores, tags in results]).float().mean().item()


def main() -> None:
    random.seed(1)
    torch.manual_seed(1)
    torch.set_flush_denormal(True)
    train, test = map(read, sys.argv[1:3])
    vocabularies = [vocabulary(train, *feature) for feature in FEATURES]
    train, test = encode(train, vocabularies), encode(test, vocabularies)
    sizes = [len(ids) + 1 for ids in vocabularies]

    for batching in ("shuffled", "like lengths"):
        sample, trials = batches(train, batching)[:TRIAL_STEPS], {}
        for configuration in itertools.product(("packed", "padded"), ("fp32", "bf16"), ("sparse", "dense")):
            tagger = Tagger(sizes, *configuration)
            tagger.fit(sample[:WARM_UP_STEPS])
            trials[configuration] = tagger.fit(sample)
            print(batching, *configuration, f"{1000 * trials[configuration] / len(sample):.1f} ms", file=sys.stderr)
        best = min(trials, key=trials.get)
        tagger = Tagger(sizes, *best)
        seconds = sum(tagger.fit(batches(train, batching)) for _ in range(EPOCHS))
        about = f"PyTorch {torch.__version__}, {batching}, {', '.join(best)}"
        print(json.dumps({"about": about, "accuracy": tagger.accuracy(test), "seconds": seconds}), flush=True)


if __name__ == "__main__":
    main()
