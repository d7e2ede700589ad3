import type { State } from "../nn/cells.js";
import { select } from "../nn/rows.js";
import { Tape } from "../nn/tape.js";
import type { Variable } from "../nn/variable.js";
import { countUp } from "../runtime/groups.js";
import type { Tensor } from "../runtime/tensor.js";
import { type Sentence, textOf } from "./batch.js";
import { Beam, type Found } from "./beam.js";
import type { Memory, TranslatorNetwork } from "./network.js";
import { SentenceBatcher } from "./sentence-batcher.js";

/** The most hypotheses and source tokens of a batch. */
const CAPACITY = { cpu: { rows: 384, tokens: 3072 }, cuda: { rows: 2048, tokens: 16_384 } };

/** Batches that are searched at once, so that the device works on one while the host chooses words for another. */
const LANES = 2;

/** What a search keeps on the device between its steps. */
interface Carried {
  readonly memory: Memory;
  readonly state: State;
}

/** Beam search over batches of sentences. Any number of calls may be under way. */
export class Search {
  private readonly lanes: Lane[];
  private readonly byWidth = new Map<number, SentenceBatcher<Found[]>>();

  constructor(private readonly network: TranslatorNetwork) {
    this.lanes = Array.from({ length: LANES }, () => new Lane(network));
  }

  /** Each sentence's translations, the best first. */
  translate(sources: readonly Sentence[], width: number, signal?: AbortSignal): Promise<Found[][]> {
    const batcher = this.byWidth.get(width) ?? this.batcherFor(width);
    this.byWidth.set(width, batcher);
    return batcher.map(sources, signal);
  }

  private batcherFor(width: number): SentenceBatcher<Found[]> {
    const { backend } = this.network.parameters.device.settings;
    const { rows, tokens } = CAPACITY[backend];
    const run = async (batch: readonly Sentence[]): Promise<Found[][]> => {
      const lane = this.lanes.reduce((idlest, lane) => (lane.waiting < idlest.waiting ? lane : idlest));
      return (await lane.search(batch, width)).map((beam) => beam.results());
    };
    return new SentenceBatcher(backend, { sentences: Math.floor(rows / width), tokens }, run, () => []);
  }
}

/** Searches one batch at a time, and holds its memory and states on the device from step to step. */
class Lane {
  waiting = 0;
  private turn: Promise<unknown> = Promise.resolve();
  private readonly buffers = new Map<string, Tensor>();

  constructor(private readonly network: TranslatorNetwork) {}

  search(sources: readonly Sentence[], width: number): Promise<Beam[]> {
    this.waiting++;
    const result = this.turn.then(() => this.run(sources, width)).finally(() => this.waiting--);
    this.turn = result.catch(() => {}); // its own caller gets the error
    return result;
  }

  private async run(sources: readonly Sentence[], width: number): Promise<Beam[]> {
    const { network } = this;
    const count = Math.min(width, network.output.words);
    const beams = sources.map(({ length }, row) => new Beam(row, width, 3 * length + 10));
    let carried: Carried | undefined;

    for (let frontier = frontierOf(beams); frontier.words.length > 0; frontier = frontierOf(beams)) {
      const { words, parentRows, origins } = frontier;
      const [choices, logProbabilities] = await network.parameters.device.run((step) => {
        const tape = new Tape(step);
        const { memory, state } = carried ? takeUp(tape, carried) : this.begin(tape, sources);
        const initial = state.map((part) => select(part, { members: parentRows }));
        const text = { words, offsets: countUp(words.length + 1) };
        const { states, last } = network.decode(text, initial, memory, origins);
        carried = { memory, state: last.map((part, at) => this.keep(tape, `state ${at}`, part, "rows")) };
        const best = network.output.best(states, count);
        return [best.choices, best.logProbabilities];
      });
      const continuations = { count, choices, logProbabilities };
      for (let row = 0; row < origins.length; row++) {
        if (origins[row] !== origins[row - 1]) beams[origins[row]].advance(row, continuations);
      }
    }
    return beams;
  }

  private begin(tape: Tape, sources: readonly Sentence[]): Carried {
    const text = textOf(sources);
    const encoded = this.network.encode(tape, text);
    const { keys, values, offsets } = this.network.remember(text, encoded);
    const kept = this.keep(tape, "values", values, "tokens");
    const memory = { keys: keys === values ? kept : this.keep(tape, "keys", keys, "tokens"), values: kept, offsets };
    return { memory, state: encoded.last };
  }

  /** Copies a variable to memory that outlasts the step. */
  private keep(tape: Tape, name: string, { value, axis }: Variable, size: "rows" | "tokens"): Variable {
    const { device } = this.network.parameters;
    const buffer = this.buffers.get(name) ?? device.allocate(CAPACITY[device.settings.backend][size], value.columns);
    this.buffers.set(name, buffer);
    const out = buffer.sliceRows({ start: 0, count: value.rows });
    tape.step.run("gather", { source: value, members: countUp(value.rows), out });
    return tape.fixed(out, axis);
  }
}

/** What an earlier step kept, as variables of this one. */
function takeUp(tape: Tape, { memory, state }: Carried): Carried {
  const again = ({ value, axis }: Variable): Variable => tape.fixed(value, axis);
  return { memory: { ...memory, keys: again(memory.keys), values: again(memory.values) }, state: state.map(again) };
}

/** The open hypotheses of all beams, a row each. */
function frontierOf(beams: readonly Beam[]): Record<"words" | "parentRows" | "origins", Int32Array> {
  const rows = beams.reduce((sum, { open }) => sum + open.length, 0);
  const [words, parentRows, origins] = [new Int32Array(rows), new Int32Array(rows), new Int32Array(rows)];
  for (let origin = 0, row = 0; origin < beams.length; origin++) {
    for (const { word, parentRow } of beams[origin].open) {
      words[row] = word;
      parentRows[row] = parentRow;
      origins[row++] = origin;
    }
  }
  return { words, parentRows, origins };
}
