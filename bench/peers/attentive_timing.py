"""Times the training of the Attentive Reader in PyTorch on a CPU, with the equations of docs/comparison.md.

Each LSTM direction reads a padded batch, the backward one with every sequence reversed in place. That is exact, and
lets oneDNN run it, which packed sequences do not. A passage is read once for all its questions, attention sees no
padding, and the embeddings' gradients are sparse.
"""

import argparse
import gc
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from cloze import BOS, ENTITY_SLOTS, EOS, Passage, build_vocabulary, entities_in, read_passages
from turns import print_rate


@dataclass
class Example:
    passage: Tensor
    questions: list[Tensor]
    answers: Tensor
    slots: Tensor


def encode(passage: Passage, vocabulary: dict[str, int]) -> Example:
    def rows_of(tokens: list[str]) -> Tensor:
        ranked = entities_in([*passage.entities, *tokens])
        slots = {entity: f"@entity{rank % ENTITY_SLOTS}" for rank, entity in enumerate(ranked)}
        return torch.tensor([vocabulary[slots.get(token, token)] for token in tokens])

    return Example(
        rows_of([token for sentence in passage.sentences for token in (BOS, *sentence, EOS)]),
        [rows_of([BOS, *question.tokens, EOS]) for question in passage.questions],
        torch.tensor([passage.entities.index(question.answer) for question in passage.questions]),
        torch.arange(len(passage.entities)) % ENTITY_SLOTS,
    )


class BothWays(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.ahead, self.back = nn.LSTM(dim, dim), nn.LSTM(dim, dim)

    def forward(self, sequences: tuple[Tensor, ...]) -> list[tuple[Tensor, Tensor]]:
        """Each sequence's states in both directions, in the order in which they were read."""
        ahead = self.ahead(pad_sequence(list(sequences)))[0].unbind(1)
        back = self.back(pad_sequence([sequence.flip(0) for sequence in sequences]))[0].unbind(1)
        return [(a[: len(one)], b[: len(one)]) for one, a, b in zip(sequences, ahead, back, strict=True)]


class AttentiveReader(nn.Module):
    def __init__(self, words: int, dim: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, dim, sparse=True)
        self.output = nn.Embedding(ENTITY_SLOTS, dim, sparse=True)
        self.dropout = nn.Dropout(dropout)
        self.passage, self.question = BothWays(dim), BothWays(dim)
        self.key, self.query = nn.Linear(2 * dim, dim, bias=False), nn.Linear(2 * dim, dim, bias=False)
        self.attention, self.joint = nn.Linear(dim, 1, bias=False), nn.Linear(4 * dim, dim, bias=False)

    def embed(self, texts: list[Tensor]) -> tuple[Tensor, ...]:
        return self.dropout(self.embedding(torch.cat(texts))).split([len(text) for text in texts])

    def forward(self, batch: list[Example]) -> Tensor:
        """The mean cross-entropy."""
        passages = self.passage(self.embed([example.passage for example in batch]))
        questions = self.question(self.embed([question for example in batch for question in example.questions]))
        ends = torch.stack([torch.cat([ahead[-1], back[-1]]) for ahead, back in questions])
        by_passage = ends.split([len(example.questions) for example in batch])
        losses = []
        for example, (ahead, back), u in zip(batch, passages, by_passage, strict=True):
            y = torch.cat([ahead, back.flip(0)], 1)
            weights = self.attention(torch.tanh(self.key(y) + self.query(u)[:, None]))[..., 0].softmax(1)
            g = torch.tanh(self.joint(torch.cat([weights @ y, u], 1)))
            losses.append(
                nn.functional.cross_entropy(g @ self.output(example.slots).T, example.answers, reduction="sum")
            )
        return torch.stack(losses).sum() / len(ends)


def batches_of(examples: list[Example], size: int) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for example in random.sample(examples, len(examples)):
        batch.append(example)
        if sum(len(one.questions) for one in batch) >= size:
            yield batch
            batch = []
    if batch:
        yield batch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--precision", choices=["fp32", "bf16"], default="fp32")
    for name, value in {"dim": 256, "batch": 32, "dropout": 0.2, "turns": 3, "threads": 1}.items():
        parser.add_argument(f"--{name}", type=type(value), default=value)
    args = parser.parse_args()
    random.seed(1)
    torch.manual_seed(1)
    torch.set_flush_denormal(True)
    torch.set_num_threads(args.threads)

    passages = read_passages(args.data)
    vocabulary = build_vocabulary(passages)
    examples = [encode(passage, vocabulary) for passage in passages]
    model = AttentiveReader(len(vocabulary), args.dim, args.dropout)
    tables = [model.embedding.weight, model.output.weight]
    dense = [weight for weight in model.parameters() if all(weight is not table for table in tables)]
    optimizers = [torch.optim.Adam(dense, fused=True), torch.optim.SparseAdam(tables)]

    def epoch() -> None:
        for batch in batches_of(examples, args.batch):
            with torch.autocast("cpu", torch.bfloat16, enabled=args.precision == "bf16"):
                loss = model(batch)
            loss.backward()
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()

    gc.freeze()  # or Python's collector would walk the data while the clock runs
    print_rate(f"PyTorch {torch.__version__}", args.turns, sum(len(one.questions) for one in examples), epoch)


if __name__ == "__main__":
    main()
