// Sums, probabilities and losses.

import { z } from "zod";
import { countUp, owners } from "../runtime/groups.js";
import { misuse } from "../runtime/misuse.js";
import { Mapping } from "../runtime/native-ops.js";
import { SINGLE } from "../runtime/padding.js";
import { checkColumns, checkRows, indicesOf, kindOf, optionsOf, SHARE, shapeOf, tapeOf } from "./checks.js";
import { compact, conformed, contiguous } from "./columns.js";
import { multiply, subtract } from "./elementwise.js";
import { dot, maxOver, select } from "./rows.js";
import { checkSequences, type Groups, groupsIn, Sequences } from "./sequences.js";
import type { Variable } from "./variable.js";

/** Of all elements, as 1 × 1. */
export function sum(input: Variable): Variable {
  return total("sum", input, 1);
}

export function mean(input: Variable): Variable {
  return meanOf("mean", input);
}

/** Across each row; or with `sequences`, for one column of scores, down each sequence. */
export function logSoftmax(scores: Variable, sequences?: Sequences): Variable {
  tapeOf("logSoftmax", scores);
  if (sequences !== undefined) {
    checkSequences("logSoftmax", sequences, "the scores", scores);
    checkColumns("logSoftmax", "the scores of sequences", scores, 1);
  } else if (scores.columns === 1) {
    throw misuse("logSoftmax", "several columns, or sequences to go with one", shapeOf(scores));
  }
  const offsets = sequences?.offsets ?? countUp(scores.rows + 1).map((row) => row * scores.columns);
  return normalized(compact(scores), offsets);
}

/** For one column and each group, log Σ exp. Of log-probabilities, that is the group's together. */
export function logSumExp(scores: Variable, groups: Groups | Sequences): Variable {
  const tape = tapeOf("logSumExp", scores);
  checkColumns("logSumExp", "the scores", scores, 1);
  const { offsets, members } = groupsIn("logSumExp", scores, groups);
  const empty = offsets.findIndex((first, group) => first === offsets[group + 1]);
  if (empty >= 0) throw misuse("logSumExp", "at least one row in every group", `none in group ${empty}`);
  const grouped = select(scores, { members });
  const { step } = tape;
  const logs = normalized(tape.fixed(grouped.value), offsets);
  // Any row's score less its log-softmax would do, but that of a masked row has lost all its digits.
  const largest = ({ value }: Variable): Variable => maxOver(tape.fixed(value), Sequences.fromOffsets(offsets));
  const { value } = compact(subtract(largest(grouped), largest(logs)));
  return tape.result(value, SINGLE, [grouped], (source) => {
    const weights = step.scratch(logs.rows, 1);
    step.run("map", { function: Mapping.exp, input: logs.value, out: weights });
    const { gradient, accumulate } = grouped.claimGradient();
    step.run("gather", { source, members: owners(offsets), weights, out: gradient, accumulate });
  });
}

export interface CrossEntropyOptions {
  /** Makes the scores one column, in which each sequence has its own classes. An answer counts within its sequence. */
  readonly sequences?: Sequences;
  /** The share of each target that is spread evenly over all classes. */
  readonly smoothing?: number;
}

const CROSS_ENTROPY_OPTIONS = { sequences: z.custom<Sequences>().optional(), smoothing: SHARE.optional() };

/** The mean of −log softmax(scores)[answer]. Each row has the scores of its classes, and one answer. */
export function crossEntropy(
  scores: Variable,
  answers: ArrayLike<number>,
  options: CrossEntropyOptions = {},
): Variable {
  const tape = tapeOf("crossEntropy", scores);
  if (options instanceof Sequences) throw misuse("crossEntropy", "options, such as { sequences }", kindOf(options));
  const { sequences, smoothing = 0 } = optionsOf("crossEntropy", CROSS_ENTROPY_OPTIONS, options);
  if (sequences !== undefined) return crossEntropyOfSequences(scores, answers, sequences, smoothing);
  const classes = indicesOf("crossEntropy", "answers", answers, scores.columns);
  checkRows("crossEntropy", "the scores, like the answers,", scores, classes.length);
  const input = conformed(scores, tape.axisOf(scores.columns));
  const { step } = tape;
  const [logits, losses] = [step.scratch(input.rows, input.axis.padded), step.scratch(input.rows, 1)];
  step.run("multiplyAdd", { left: input.value, scale: 1, out: logits });
  step.run("wordLoss", { logits, words: input.columns, answers: classes, losses, smoothing, scale: 1 });
  const each = tape.result(losses, SINGLE, [input], (weights) => {
    const { gradient, accumulate } = input.claimGradient();
    step.run("gather", { source: logits, members: countUp(input.rows), weights, out: gradient, accumulate });
  });
  return meanOf("crossEntropy", each);
}

export function meanSquaredError(predictions: Variable, targets: Variable): Variable {
  tapeOf("meanSquaredError", predictions, targets);
  checkRows("meanSquaredError", "the targets", targets, predictions.rows);
  checkColumns("meanSquaredError", "the targets", targets, predictions.columns);
  const errors = subtract(predictions, targets);
  return meanOf("meanSquaredError", multiply(errors, errors));
}

function crossEntropyOfSequences(scores: Variable, given: ArrayLike<number>, sequences: Sequences, smoothing: number) {
  checkSequences("crossEntropy", sequences, "the scores", scores);
  checkColumns("crossEntropy", "the scores of sequences", scores, 1);
  const answers = indicesOf("crossEntropy", "answers", given, scores.rows);
  const { offsets, count, members } = sequences;
  if (answers.length !== count || count === 0) {
    throw misuse("crossEntropy", `an answer for each of ${count} sequences, and at least one`, answers.length);
  }
  const weights = new Float32Array(scores.rows);
  answers.forEach((answer, at) => {
    const classes = sequences.lengthOf(at);
    if (answer >= classes) throw misuse("crossEntropy", `an answer below ${classes} in sequence ${at}`, answer);
    weights.fill(-smoothing / classes / count, offsets[at], offsets[at + 1]);
    weights[offsets[at] + answer] -= (1 - smoothing) / count;
  });
  // Without smoothing the other rows are left out, since a score of −∞ times zero would be NaN.
  const used = smoothing > 0 ? members : answers.map((answer, at) => offsets[at] + answer);
  return select(normalized(compact(scores), offsets), {
    offsets: Int32Array.of(0, used.length),
    members: used,
    weights: Float32Array.from(used, (row) => weights[row]),
  });
}

/** The offsets count the elements of a matrix without padding. */
function normalized(scores: Variable, offsets: Int32Array): Variable {
  const { tape, rows, columns, axis } = scores;
  const out = tape.step.scratch(rows * columns, 1);
  tape.step.run("logSoftmax", { scores: scores.value.reshape(1), offsets, out });
  return tape.result(out.reshape(columns), axis, [scores], (given) => {
    const [outGradient, gradient] = [contiguous(tape.step, given).reshape(1), tape.step.zeros(out.rows, 1)];
    tape.step.run("logSoftmaxBackward", { out, offsets, outGradient, gradient });
    scores.takeGradient(gradient.reshape(columns));
  });
}

function meanOf(op: string, input: Variable): Variable {
  tapeOf(op, input);
  if (input.rows === 0) throw misuse(op, "at least one row", shapeOf(input));
  return total(op, input, 1 / (input.rows * input.columns));
}

function total(op: string, input: Variable, weight: number): Variable {
  const tape = tapeOf(op, input);
  const { rows, columns } = input;
  const byRow = columns === 1 ? input : dot(input, tape.constant(new Float32Array(columns).fill(1), columns));
  const weights = new Float32Array(rows).fill(weight);
  return select(byRow, { offsets: Int32Array.of(0, rows), members: countUp(rows), weights });
}
