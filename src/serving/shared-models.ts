interface Disposable {
  dispose(): Promise<void>;
}

interface Entry<Model> {
  readonly model: Promise<Model>;
  users: number;
  timer?: NodeJS.Timeout;
}

const IDLE_MS = 30_000;

/** Models that calls borrow by a key. One that nobody uses is freed after a while, or as soon as another is loaded. */
export class SharedModels<Model extends Disposable> {
  private readonly entries = new Map<string, Entry<Model>>();

  async use<Result>(
    key: string,
    load: () => Promise<Model>,
    work: (model: Promise<Model>) => Promise<Result>,
  ): Promise<Result> {
    const entry = this.entries.get(key) ?? this.add(key, load());
    entry.users++;
    clearTimeout(entry.timer);
    try {
      return await work(entry.model);
    } finally {
      if (--entry.users === 0) entry.timer = setTimeout(() => this.free(key, entry), IDLE_MS).unref();
    }
  }

  private add(key: string, model: Promise<Model>): Entry<Model> {
    for (const [other, idle] of this.entries) if (idle.users === 0) this.free(other, idle);
    const entry = { model, users: 0 };
    this.entries.set(key, entry);
    model.catch(() => this.free(key, entry)); // the next call tries again
    return entry;
  }

  private free(key: string, entry: Entry<Model>): void {
    if (this.entries.get(key) !== entry) return;
    this.entries.delete(key);
    clearTimeout(entry.timer);
    entry.model.then((model) => model.dispose()).catch(() => {});
  }
}
