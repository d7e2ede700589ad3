import { throwIfAborted } from "../errors.js";
import { checkLimit, locating } from "../io/input.js";
import type { Job, Line, Metric } from "./metric.js";
import type { Series } from "./reweighting.js";

/** Bounds the encoder states that are held at once. */
const BATCH_CHARACTERS = 50_000;
/** Bounds the work on one line between turns of the event loop. */
const SYSTEMS_AT_ONCE = 64;

export interface Measured {
  /** Null for a line without references. */
  readonly lines: (number | null)[];
  /** Of the other lines. */
  readonly statistics: Series;
}

/** Measures each system against `references[line]`. Texts that repeat on a line are compared once. */
export async function measure(
  metric: Metric,
  references: readonly (readonly string[])[],
  systems: readonly (readonly string[])[],
  signal?: AbortSignal,
): Promise<Measured[]> {
  const scored = [...references.keys()].filter((line) => references[line].length > 0);
  const results: Measured[] = [];
  for (let first = 0; first < systems.length; first += SYSTEMS_AT_ONCE) {
    const group = systems.slice(first, first + SYSTEMS_AT_ONCE);
    const measured = group.map<Measured>(() => ({
      lines: references.map(() => null),
      statistics: Array.from({ length: metric.width }, () => new Float64Array(scored.length)),
    }));
    let place = 0;
    for (const batch of batches(scored, references, group)) {
      throwIfAborted(signal);
      for (const [at, byHypothesis] of (await metric.statistics(batch)).entries()) {
        const line = scored[place];
        for (let system = 0; system < group.length; system++) {
          const statistics = byHypothesis[batch[at].hypotheses.indexOf(group[system][line])];
          const { lines, statistics: columns } = measured[system];
          lines[line] = metric.lineValue(statistics);
          for (let column = 0; column < columns.length; column++) columns[column][place] = statistics[column];
        }
        place++;
      }
    }
    results.push(...measured);
  }
  return results;
}

function* batches(
  lines: readonly number[],
  references: readonly (readonly string[])[],
  systems: readonly (readonly string[])[],
): Generator<Line[]> {
  let [batch, size]: [Line[], number] = [[], 0];
  for (const line of lines) {
    const hypotheses = systems.map((system) => system[line]).filter((text, at, all) => all.indexOf(text) === at);
    batch.push({ references: references[line], hypotheses });
    for (const text of [...references[line], ...hypotheses]) size += text.length + 1;
    if (size < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** For a metric whose cost is more than linear in a line's length. */
export function checkLineLengths(job: Pick<Job, "references" | "systems">, bytes: number, remedy: string): void {
  for (const { name, lines } of [...job.references, ...job.systems]) {
    // UTF-8 takes at most three bytes for a unit of UTF-16.
    const at = lines.findIndex((line) => line && 3 * line.length > bytes && Buffer.byteLength(line) > bytes);
    if (at >= 0) locating(`Line ${at + 1} of ${name}`, () => checkLimit(Infinity, bytes, "bytes", remedy));
  }
}
