import { AbortError, throwIfAborted } from "../errors.js";
import type { BackendName } from "../runtime/addon.js";
import { pipeline } from "../runtime/pipeline.js";

export interface Work<Item, Result> {
  readonly backend: BackendName;
  /** The most that calls put in a batch together. What `submit` is given is never split. */
  readonly capacity: { readonly items: number; readonly tokens: number };
  tokensOf(item: Item): number;
  /** How many batches the device can run side by side, if this work suits that. */
  readonly lanes?: number;
  /** One result for each item. `inLane` says that there is enough work for all lanes. */
  run(items: readonly Item[], inLane: boolean): Promise<Result[]>;
}

interface Request<Item, Result> {
  readonly call: symbol;
  readonly items: readonly Item[];
  readonly tokens: number;
  readonly signal?: AbortSignal;
  resolve(results: Result[]): void;
  reject(error: unknown): void;
}

/**
 * How many batches a device is given. Later requests wait here, where they can still be joined. A GPU needs one
 * more than it holds, or it would stand idle while the device's thread checks and uploads the next.
 */
const MOST_RUNNING: Record<BackendName, number> = { cpu: 2, cuda: 3 };

/** Lets concurrent calls on a model share batches, while each succeeds, fails or is aborted on its own. */
export class Batcher<Item, Result> {
  private waiting: Request<Item, Result>[] = [];
  private waitingTokens = 0;
  private running = 0;
  private scheduled = false;

  constructor(private readonly work: Work<Item, Result>) {}

  /** Yields each group's results in order. Only a few groups wait at a time, so a large call holds no other up. */
  async *results(groups: Iterable<readonly Item[]>, signal?: AbortSignal): AsyncGenerator<Result[]> {
    throwIfAborted(signal);
    const call = Symbol();
    for await (const results of pipeline(groups, (items) => this.submit(items, signal, call))) {
      throwIfAborted(signal);
      yield results;
    }
  }

  /** The results of one group. Two groups of one `call` never share a batch. */
  submit(items: readonly Item[], signal?: AbortSignal, call = Symbol()): Promise<Result[]> {
    return new Promise((resolve, reject) => {
      const tokens = items.reduce((sum, item) => sum + this.work.tokensOf(item), 0);
      this.waiting.push({ call, items, tokens, signal, resolve, reject });
      this.waitingTokens += tokens;
      this.schedule();
    });
  }

  /** The same for items that may be far more than a batch, which go in parts of about that size. */
  async submitInParts(items: readonly Item[], signal?: AbortSignal): Promise<Result[]> {
    const { tokensOf, capacity } = this.work;
    const total = items.reduce((sum, item) => sum + tokensOf(item), 0);
    const count = Math.round(total / capacity.tokens);
    if (count <= 1) return items.length > 0 ? this.submit(items, signal) : [];
    const parts = Array.from({ length: count }, (): Item[] => []);
    let tokens = 0;
    for (const item of items) {
      parts[Math.min(Math.floor((count * tokens) / total), count - 1)].push(item);
      tokens += tokensOf(item);
    }
    return (
      await Promise.all(parts.filter(({ length }) => length > 0).map((part) => this.submit(part, signal)))
    ).flat();
  }

  /** Each batch is built in a turn of its own, after the calls that arrive in this one. */
  private schedule(): void {
    if (this.scheduled || this.waiting.length === 0) return;
    const { backend, lanes = 0 } = this.work;
    if (this.running >= MOST_RUNNING[backend] + (this.fillsLanes() ? lanes : 0)) return;
    this.scheduled = true;
    setImmediate(async () => {
      this.scheduled = false;
      const inLane = this.fillsLanes();
      this.running++;
      const settled = this.settle(this.takeBatch(), inLane);
      this.schedule();
      await settled;
      this.running--;
      this.schedule();
    });
  }

  /** Whether about a whole batch waits, and makes one for every lane with the others that wait or run. */
  private fillsLanes(): boolean {
    const { lanes = 0, capacity } = this.work;
    const batches = Math.min(Math.round(this.waitingTokens / capacity.tokens), this.waiting.length);
    return lanes > 1 && batches > 0 && batches + this.running >= lanes;
  }

  /** The oldest request, and the later ones of other calls that fit with it. */
  private takeBatch(): Request<Item, Result>[] {
    const batch = new Map<symbol, Request<Item, Result>>();
    let { items, tokens } = this.work.capacity;
    this.waiting = this.waiting.filter((request) => {
      if (request.signal?.aborted) return request.reject(new AbortError(request.signal));
      const fits = request.items.length <= items && request.tokens <= tokens && !batch.has(request.call);
      if (batch.size > 0 && !fits) return true;
      batch.set(request.call, request);
      items -= request.items.length;
      tokens -= request.tokens;
      return false;
    });
    this.waitingTokens = this.waiting.reduce((sum, request) => sum + request.tokens, 0);
    return [...batch.values()];
  }

  /** If a shared batch fails, each request is run alone, so that only the one at fault fails. */
  private async settle(batch: readonly Request<Item, Result>[], inLane = false): Promise<void> {
    if (batch.length === 0) return;
    try {
      const results = await this.work.run(
        batch.flatMap(({ items }) => items),
        inLane,
      );
      let end = 0;
      for (const { items, resolve } of batch) {
        end += items.length;
        resolve(results.slice(end - items.length, end));
      }
    } catch (error) {
      if (batch.length === 1) return batch[0].reject(error);
      for (const request of batch) await this.settle([request]);
    }
  }
}
