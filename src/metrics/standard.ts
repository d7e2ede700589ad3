// sacreBLEU's scores as metrics.

import { option } from "../errors.js";
import { LIMITS } from "../io/limits.js";
import { bleu } from "../text/overlap/bleu.js";
import { sampleOf, tokenizerFor } from "../text/overlap/choose-tokenizer.js";
import { chrf } from "../text/overlap/chrf.js";
import type { Overlap, Statistics } from "../text/overlap/overlap.js";
import { ter } from "../text/overlap/ter.js";
import { giveTurn, isOverdue } from "../turns.js";
import { checkLineLengths } from "./measure.js";
import type { Job, Metric, NamedLines } from "./metric.js";
import { listed } from "./wording.js";

export function openChrf(job: Job, wordOrder: number): Metric {
  return metricOf(job, chrf(wordOrder), []);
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
  return metricOf(job, bleu(tokenizer), notes);
}

export function openTer(job: Job): Metric {
  checkLineLengths(job, LIMITS.editedLineBytes, "Split the text into sentences, or score it by another method.");
  const unsplit = job.terAsian ? undefined : findUnspaced(job);
  const remedy = `For Chinese or Japanese, give ${option("terAsian", true)}.`;
  const notes = unsplit ? [`TER means little here: ${unsplit.name} has no spaces between its words. ${remedy}`] : [];
  return metricOf(job, ter(job.terAsian), notes);
}

/** The first text that needs a tokenizer for unspaced scripts, and not this one. */
function findUnspaced({ references, systems }: Job, tokenizer?: string): { name: string; needs: string } | undefined {
  for (const { name, lines } of [...references, ...systems]) {
    const needs = tokenizerFor(lines);
    if (needs !== "13a" && needs !== tokenizer) return { name, needs };
  }
  return undefined;
}

/** Equal to sacreBLEU's, these scores take an accent that is a character of its own for a different text. */
function accentNotes({ references, systems }: Job): string[] {
  const isDecomposed = ({ lines }: NamedLines): boolean => {
    const sample = sampleOf(lines);
    return sample.normalize("NFD") === sample && sample.normalize("NFC") !== sample;
  };
  const texts = [...references, ...systems];
  const names = texts.filter(isDecomposed).map(({ name }) => name);
  if (names.length === 0 || names.length === texts.length) return [];
  return [
    `The accents of ${listed(names)} are decomposed, which BLEU, chrF and TER count as errors. Save all texts as NFC.`,
  ];
}

function metricOf(job: Job, { against, ...overlap }: Overlap, notes: readonly string[]): Metric {
  return {
    ...overlap,
    notes: [...notes, ...accentNotes(job)],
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
