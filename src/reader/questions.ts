// Questions of either kind, as `answer`, `evaluate` and `explain` take them.

import { ClozeSet, type ClozeSource, LOAD_OPTIONS, type LoadOptions, loadQuestions } from "../data/cloze/load.js";
import { loadSpanQuestions as load, type SpanSet, taskOf } from "../data/questions/load.js";
import type { SpanRecord } from "../data/questions/records.js";
import { unlessAborted } from "../errors.js";
import type { TableOptions } from "../io/quoting.js";
import { TABLE_OPTIONS } from "../io/table.js";
import { SIGNAL_OPTION } from "../option-types.js";
import { checkOptions, only } from "../options.js";
import type { CallOptions } from "../serving/loaded-model.js";

/** Paths, records in memory, or what `loadSpanQuestions` made of either. One path alone will do as well. */
export type SpanData = readonly string[] | Iterable<SpanRecord> | AsyncIterable<SpanRecord> | SpanSet;
export type QuestionData = ClozeSource | SpanData;
export type DataOptions = LoadOptions & TableOptions;

export const DATA_OPTIONS = { ...LOAD_OPTIONS, ...TABLE_OPTIONS };

const loaded = new WeakSet<object>();

/** Reads and checks questions with span answers once, for use in any number of calls. */
export async function loadSpanQuestions(
  data: string | SpanData,
  options: CallOptions & TableOptions = {},
): Promise<SpanSet> {
  checkOptions({ ...SIGNAL_OPTION, ...TABLE_OPTIONS }, options);
  const set = isLoaded(data) ? data : await load(data, options);
  loaded.add(set);
  return set;
}

export async function loadEither(data: QuestionData, options: DataOptions): Promise<ClozeSet | SpanSet> {
  if (data instanceof ClozeSet || isLoaded(data)) return data;
  const { signal, quoting } = options;
  if ((await unlessAborted(taskOf(data), signal)) === "span")
    return loadSpanQuestions(data as SpanData, { signal, quoting });
  return loadQuestions(data as ClozeSource, only(LOAD_OPTIONS, options));
}

function isLoaded(data: unknown): data is SpanSet {
  return loaded.has(data as object);
}
