import { z } from "zod";
import { transpose } from "../runtime/groups.js";
import { misuse } from "../runtime/misuse.js";
import { SINGLE } from "../runtime/padding.js";
import { integers } from "../runtime/pool.js";
import type { Tensor } from "../runtime/tensor.js";
import { checkColumns, checkRows, checkSize, kindOf, optionsOf, tapeOf } from "./checks.js";
import { aligned, conformed } from "./columns.js";
import { checkSequences, type Groups, groupsIn, type Sequences } from "./sequences.js";
import { Variable } from "./variable.js";

/** Each sequence of queries sees its own sequence of keys. */
export interface SequenceMask {
  readonly queries: Sequences;
  readonly keys: Sequences;
}

export interface AttentionInputs {
  readonly queries: Variable;
  /** As wide as the queries. */
  readonly keys: Variable;
  /** A row for each key, of any width. By default the keys. */
  readonly values?: Variable;
  /** The keys that a query may see: a group for each query, or those of its sequence. */
  readonly mask: Groups | Sequences | SequenceMask;
  /** One row, which makes a score `vector · tanh(key + query)`. Without it a score is `key · query`. */
  readonly vector?: Variable;
  /** Multiplies the scores. */
  readonly scale?: number;
}

export interface Attention {
  /** Each query's weighted sum of values; zeros if it sees no key. */
  readonly out: Variable;
  /** One column with the softmax's weights: those of the first query's keys, then the next one's. */
  readonly weights: Variable;
}

interface Operands {
  readonly queries: Variable;
  readonly keys: Variable;
  readonly values: Variable;
  readonly vector?: Variable;
  readonly scale: number;
}

const ANY = z.unknown();
const INPUTS = { queries: ANY, keys: ANY, values: ANY, mask: ANY, vector: ANY, scale: z.number().optional() };

/** Scores, softmax and weighted sum, in one kernel. */
export function attend(inputs: AttentionInputs): Attention {
  const operands = operandsOf(inputs);
  const { mask } = inputs;
  if (typeof mask !== "object" || mask === null) throw misuse("attend", "a mask", kindOf(mask));
  if (!("queries" in mask)) {
    const links = groupsIn("attend", operands.keys, mask, "the keys");
    checkRows("attend", "the queries, like the mask's groups,", operands.queries, links.offsets.length - 1);
    return overLinks(operands, links);
  }
  checkSequences("attend", mask.queries, "the queries", operands.queries);
  checkSequences("attend", mask.keys, "the keys", operands.keys);
  if (mask.keys.count !== mask.queries.count) {
    throw misuse("attend", `${mask.queries.count} sequences of keys, as of queries`, mask.keys.count);
  }
  const weightOffsets = integers(mask.keys.count + 1);
  for (let at = 0; at < mask.keys.count; at++) {
    const links = weightOffsets[at] + mask.queries.lengthOf(at) * mask.keys.lengthOf(at);
    weightOffsets[at + 1] = checkSize("attend", "the number of pairs of a query and a key", links, 0);
  }
  if (!operands.vector) return dense(operands, mask, weightOffsets);
  return overLinks(operands, linksTo(mask.keys.offsets, mask.queries.owners));
}

/** @internal Links each query to all rows in the range of `offsets` that it names. */
export function linksTo(ranges: Int32Array, ofQuery: Int32Array): Groups {
  const offsets = integers(ofQuery.length + 1);
  for (let at = 0; at < ofQuery.length; at++) {
    offsets[at + 1] = offsets[at] + ranges[ofQuery[at] + 1] - ranges[ofQuery[at]];
  }
  const members = integers(offsets[ofQuery.length]);
  for (let at = 0, link = 0; at < ofQuery.length; at++) {
    for (let row = ranges[ofQuery[at]]; link < offsets[at + 1]; row++) members[link++] = row;
  }
  return { offsets, members };
}

function operandsOf(inputs: AttentionInputs): Operands {
  if (typeof inputs !== "object" || !inputs?.queries) throw misuse("attend", "{ queries, keys, mask }", kindOf(inputs));
  const { queries, keys, values = keys, vector } = inputs;
  const { scale = 1 } = optionsOf("attend", INPUTS, inputs);
  tapeOf("attend", queries, keys, values, vector === undefined ? keys : vector);
  checkColumns("attend", "the keys, like the queries,", keys, queries.columns);
  checkRows("attend", "the values, like the keys,", values, keys.rows);
  if (vector) checkRows("attend", "the vector", vector, 1);
  if (vector) checkColumns("attend", "the vector, like the queries,", vector, queries.columns);
  const asking = aligned(queries);
  return {
    queries: asking,
    keys: conformed(keys, asking.axis),
    values: aligned(values),
    vector: vector && conformed(vector, asking.axis),
    scale,
  };
}

function overLinks(operands: Operands, links: Groups): Attention {
  const { queries, keys, values, vector } = operands;
  const { step } = queries.tape;
  const { results, tensors } = outputsOf(operands, links.members.length, (gradients) => {
    const byKey = transpose(links.members, links.offsets);
    const shares = vector && step.scratch(queries.rows, vector.axis.padded);
    step.run("attentionBackward", {
      ...tensors,
      ...links,
      ...gradients,
      usedKeys: byKey.values,
      keyOffsets: byKey.offsets,
      keyLinks: byKey.positions,
      keyGroups: byKey.groups,
      queryGradient: queries.gradient,
      keyGradient: keys.gradient,
      valueGradient: values.gradient,
      vectorGradient: shares,
    });
    if (shares) step.run("sumRows", { values: shares, out: vector.gradient });
  });
  step.run("attentionForward", { ...tensors, ...links, out: results.out.value });
  return results;
}

function dense(operands: Operands, mask: SequenceMask, weightOffsets: Int32Array): Attention {
  const { queries, keys, values } = operands;
  const { step } = queries.tape;
  const offsets = { queryOffsets: mask.queries.offsets, keyOffsets: mask.keys.offsets, weightOffsets };
  const { results, tensors } = outputsOf(operands, weightOffsets[mask.keys.count], (gradients) => {
    const [queryGradient, keyGradient, valueGradient] = [queries, keys, values].map((operand) =>
      operand.tracked ? operand.gradient : undefined,
    );
    step.run("denseAttentionBackward", {
      ...tensors,
      ...offsets,
      ...gradients,
      queryGradient,
      keyGradient,
      valueGradient,
    });
  });
  step.run("denseAttentionForward", { ...tensors, ...offsets, out: results.out.value });
  return results;
}

type Gradients = { outGradient: Tensor; weightGradient?: Tensor; scoreGradient: Tensor };

/** What both kernels share. `backward` runs if the loss depends on either result. */
function outputsOf(operands: Operands, links: number, backward: (gradients: Gradients) => void) {
  const { queries, keys, values, vector, scale } = operands;
  const { tape } = queries;
  const tracked = [queries, keys, values, vector].some((operand) => operand?.tracked);
  const out = new Variable(tape, tape.step.scratch(queries.rows, values.axis.padded), values.axis, tracked);
  const weights = new Variable(tape, tape.step.scratch(links, 1), SINGLE, tracked);
  tape.onBackward(() => {
    if (!tracked || !(out.hasGradient || weights.hasGradient)) return;
    const weightGradient = weights.hasGradient ? weights.gradient : undefined;
    backward({ outGradient: out.gradient, weightGradient, scoreGradient: tape.step.scratch(links, 1) });
  });
  const inputs = { queries: queries.value, keys: keys.value, values: values.value, vector: vector?.value };
  return { results: { out, weights }, tensors: { ...inputs, weights: weights.value, scale } };
}
