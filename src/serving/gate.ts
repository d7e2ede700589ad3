import { throwIfAborted, unlessAborted } from "../errors.js";

/** Lets calls begin in their order, and only so many at once, so that a crowd of them takes bounded memory and short turns. */
export class Gate {
  private readonly waiting = new Set<{ readonly weight: number; admit(): void }>();

  /** No call may weigh more than `room`. */
  constructor(private room: number) {}

  async pass<Result>(weight: number, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    throwIfAborted(signal);
    const waiter = { weight, admit: (): void => {} };
    try {
      if (this.waiting.size === 0 && weight <= this.room) this.room -= weight;
      else
        await unlessAborted(new Promise<void>((admit) => this.waiting.add(Object.assign(waiter, { admit }))), signal);
      return await work();
    } finally {
      // One that is aborted while it waits has taken no room.
      if (!this.waiting.delete(waiter)) this.room += weight;
      this.admitNext();
    }
  }

  private admitNext(): void {
    for (const waiter of this.waiting) {
      if (waiter.weight > this.room) return;
      this.room -= waiter.weight;
      this.waiting.delete(waiter);
      waiter.admit();
    }
  }
}
