import { z } from "zod";
import { DynctxError, throwIfAborted, unlessAborted } from "../../errors.js";
import { membersOf } from "../../io/archives.js";
import { isIterable, located } from "../../io/input.js";
import { SPLITS, type Split, splitOf } from "../../io/splits.js";
import { SIGNAL_OPTION } from "../../option-types.js";
import { checkOptions } from "../../options.js";
import { giveTurn, isOverdue } from "../../turns.js";
import { bytesFromStart, recordsFromStart } from "../questions/look-ahead.js";
import { forEachRecord } from "./layouts.js";
import { type ClozeRecord, parseRecord } from "./record.js";
import { ClozeSet, type SetCounts } from "./set.js";

export { ClozeSet, type SetCounts };

/** The path of a file, folder or archive, records in memory, or what `loadQuestions` made of either. */
export type ClozeSource = string | Iterable<ClozeRecord> | AsyncIterable<ClozeRecord> | ClozeSet;

export interface LoadOptions {
  /** Which one to take from a folder or archive that holds several: by default, the test split. */
  readonly split?: Split;
  readonly signal?: AbortSignal;
}

export const LOAD_OPTIONS = { split: z.enum(SPLITS).default("test"), ...SIGNAL_OPTION };

/** Reads and checks questions once, for use in any number of calls. */
export async function loadQuestions(source: ClozeSource, options: LoadOptions = {}): Promise<ClozeSet> {
  const { split, signal } = checkOptions(LOAD_OPTIONS, options);
  const [set] = await unlessAborted(loadSplits(source, signal, split), signal);
  return set;
}

/** Without `valid`, a download's validation split is taken in the same pass as its training split. */
export async function loadForTraining(
  train: ClozeSource,
  valid?: ClozeSource,
  signal?: AbortSignal,
): Promise<{ set: ClozeSet; valid?: ClozeSet }> {
  const given = valid === undefined ? undefined : await loadQuestions(valid, { split: "validation", signal });
  given?.checkLabelled();
  const [set, found] = await loadSplits(train, signal, "training", given ? undefined : "validation");
  found?.checkLabelled();
  return { set, valid: given ?? found };
}

async function loadSplits(
  source: ClozeSource,
  signal: AbortSignal | undefined,
  split: Split,
  extra?: Split,
): Promise<[ClozeSet, ClozeSet?]> {
  if (source instanceof ClozeSet) return [source];
  if (typeof source !== "string") return [await fromRecords(source, signal)];
  const found = await fromPath(source, [null, split, extra], signal);
  const set = found.get(split) ?? (found.size === 1 ? await theOnly(source, found, signal) : undefined);
  if (!set) throw found.size === 0 ? nothingIn(source) : lacking(source, split, [...found.keys()]);
  set.checkNotEmpty();
  return [set, extra && found.size > 1 ? found.get(extra) : undefined];
}

/** Every split that is there, with a set for those that are wanted. Null stands for questions outside any split. */
type Found = Map<Split | null, ClozeSet | undefined>;

async function fromPath(
  path: string,
  wanted: readonly (Split | null | undefined)[],
  signal?: AbortSignal,
): Promise<Found> {
  const found: Found = new Map();
  for await (const member of membersOf(path, bytesFromStart(path))) {
    const split = member.inside ? splitOf(member.inside) : null;
    if (split === undefined) continue;
    if (!found.has(split))
      found.set(split, wanted.includes(split) ? new ClozeSet(path, split ?? undefined) : undefined);
    const set = found.get(split);
    if (!set) continue;
    await forEachRecord(member, (record, line) => {
      throwIfAborted(signal);
      set.add(record, `${member.path}:${line}`);
    });
  }
  return found;
}

async function theOnly(path: string, found: Found, signal?: AbortSignal): Promise<ClozeSet | undefined> {
  const [[split, set]] = found;
  return set ?? (await fromPath(path, [split], signal)).get(split);
}

function nothingIn(path: string): DynctxError {
  const expected = ".question files, or files named for their split, such as train.txt or test.jsonl";
  return new DynctxError("INVALID_DATA", `No questions in ${path}: it has no ${expected}. Name the file to read.`);
}

function lacking(path: string, split: Split, present: readonly (Split | null)[]): DynctxError {
  const list = present.map((other) => other ?? "questions outside any").join(" and ");
  return new DynctxError("INVALID_DATA", `${path} has no ${split} split, only ${list}. Name the part to read.`);
}

async function fromRecords(
  records: Iterable<ClozeRecord> | AsyncIterable<ClozeRecord>,
  signal?: AbortSignal,
): Promise<ClozeSet> {
  if (!isIterable(records)) {
    throw new DynctxError("INVALID_DATA", "Give the questions as a path, or as a list of records.");
  }
  const set = new ClozeSet();
  let place = 1;
  try {
    for await (const record of recordsFromStart(records)) {
      set.add(parseRecord(record), `record ${place}`);
      place++;
      if (isOverdue()) await giveTurn();
      throwIfAborted(signal);
    }
  } catch (error) {
    throw located("INVALID_DATA", `record ${place}`, error);
  }
  return set;
}
