// sacreBLEU's scores as metrics.

import { option } from "../errors.js";
import { LIMITS } from "../io/limits.js";
import { bleu } from "../text/overlap/bleu.js";
import { tokenizerFor } from "../text/overlap/choose-tokenizer.js";
import { chrf } from "../text/overlap/chrf.js";
import type { Overlap, Statistics } from "../text/overlap/overlap.js";
import { ter } from "../text/overlap/ter.js";
import { giveTurn, isOverdue } from "../turns.js";
import { checkLineLengths } from "./measure.js";
import type { Job, Metric } from "./metric.js";

export function openChrf(wordOrder: number): Metric {
  return metricOf(chrf(wordOrder), []);
}

export function openBleu(job: Job): Metric {
  const suited = tokenizerFor(job.references.flatMap(({ lines }) => lines));
  const tokenizer = job.tokenizer ?? suited;
  const notes: string[] = [];
  if (tokenizer !== "13a" && !job.tokenizer) {
    notes.push(`The reference has no spaces between its words, so BLEU takes ${option("tokenizer", tokenizer)}.`);
  }
  const unsplit = tokenizer === "char" ? undefined : findUnspaced(job, tokenizer);
  if (unsplit) {
    const remedy = `Give ${option("tokenizer", unsplit.needs)}.`;
    notes.push(`BLEU means little here: ${tokenizer} does not part the words of ${unsplit.name}. ${remedy}`);
  }
  return metricOf(bleu(tokenizer), notes);
}

export function openTer(job: Job): Metric {
  checkLineLengths(job, LIMITS.editedLineBytes, "Split the text into sentences, or score it by another method.");
  const unsplit = job.terAsian ? undefined : findUnspaced(job);
  const remedy = `For Chinese or Japanese, give ${option("terAsian", true)}.`;
  const notes = unsplit ? [`TER means little here: ${unsplit.name} has no spaces between its words. ${remedy}`] : [];
  return metricOf(ter(job.terAsian), notes);
}

/** The first text that needs a tokenizer for unspaced scripts, and not this one. */
function findUnspaced({ references, systems }: Job, tokenizer?: string): { name: string; needs: string } | undefined {
  for (const { name, lines } of [...references, ...systems]) {
    const needs = tokenizerFor(lines);
    if (needs !== "13a" && needs !== tokenizer) return { name, needs };
  }
  return undefined;
}

function metricOf({ against, ...overlap }: Overlap, notes: readonly string[]): Metric {
  return {
    ...overlap,
    notes,
    async statistics(batch) {
      const results: Statistics[][] = [];
      for (const { references, hypotheses } of batch) {
        results.push(hypotheses.map(against(references)));
        if (isOverdue()) await giveTurn();
      }
      return results;
    },
  };
}
