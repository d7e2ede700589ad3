// Exact match and F1, as SQuAD's official script defines them (Rajpurkar et al. 2016 and 2018).

import { UNSPACED } from "../../data/scripts.js";

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
/** Python's \b knows every script's letters, and JavaScript's does not. */
const ARTICLE = /(?<![\p{L}\p{N}])(?:an?|the)(?![\p{L}\p{N}])/gu;
/** In scripts without spaces each character counts as a word, as in MLQA and JaQuAD. */
const TOKEN = new RegExp(`[${UNSPACED}]|[^ ${UNSPACED}]+`, "gu");

/**
 * Each figure is the best over the answers, from 0 to 1. A question without answers is matched only by null or by a
 * prediction without words.
 */
export function matchOf(prediction: string | null, answers: readonly string[]): { exact: number; f1: number } {
  const predicted = normalised(prediction ?? "");
  const expected = answers.map(normalised).filter(Boolean);
  if (expected.length === 0) return predicted ? { exact: 0, f1: 0 } : { exact: 1, f1: 1 };
  const tokens = predicted.match(TOKEN) ?? [];
  return {
    exact: Number(expected.includes(predicted)),
    f1: Math.max(...expected.map((answer) => f1Of(tokens, answer.match(TOKEN) ?? []))),
  };
}

function normalised(text: string): string {
  return text.toLowerCase().replace(ASCII_PUNCTUATION, "").replace(ARTICLE, " ").replace(/\s+/g, " ").trim();
}

function f1Of(predicted: readonly string[], expected: readonly string[]): number {
  const unmatched = new Map<string, number>();
  for (const token of expected) unmatched.set(token, (unmatched.get(token) ?? 0) + 1);
  let shared = 0;
  for (const token of predicted) {
    const left = unmatched.get(token) ?? 0;
    if (left === 0) continue;
    unmatched.set(token, left - 1);
    shared++;
  }
  return (2 * shared) / (predicted.length + expected.length);
}
