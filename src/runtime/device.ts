import { DynctxError, option } from "../errors.js";
import {
  type Addon,
  type BackendName,
  type Hardware,
  loadBackend,
  type NativeDevice,
  type NativeError,
  type Precision,
  type Program,
} from "./addon.js";
import { Buffers } from "./buffers.js";
import { misuse } from "./misuse.js";
import { type Encodings, encodingsOf, recycle, Step } from "./step.js";
import { Tensor } from "./tensor.js";

export interface DeviceSettings {
  readonly backend: BackendName;
  readonly precision: Precision;
  readonly threads: number;
  /** Forces a family of kernels: an instruction set on a CPU; "cluster", "block" or "general" on a GPU. */
  readonly kernels?: string;
}

interface Waiter {
  /** What the native thread has borrowed. */
  readonly program?: Program;
  resolve(): void;
  reject(error: Error): void;
}

const abandoned = new FinalizationRegistry<Device>((device) => void device.close());

/** Frees the device if its user is dropped without being disposed. */
export function closeWhenDropped(user: object, device: Device): void {
  abandoned.register(user, device);
}

/** An ordered queue of steps on a native thread, and the memory that they share. */
export class Device {
  private readonly native: NativeDevice;
  private readonly encodings: Encodings;
  private readonly waiters: Waiter[] = [];
  private allocations: number[] = [];
  private nextBuffer: number = Buffers.firstLasting;
  private recording = false;
  private closing?: Promise<unknown>;

  static async open(settings: DeviceSettings): Promise<Device> {
    const { addon, hardware } = await loadBackend(settings.backend);
    const device = new Device(addon, settings, hardware);
    try {
      await device.nextOutcome();
    } catch (error) {
      await device.close();
      throw error;
    }
    return device;
  }

  private constructor(
    addon: Addon,
    readonly settings: DeviceSettings,
    readonly hardware: Hardware,
  ) {
    const { precision, threads, kernels = "" } = settings;
    this.encodings = encodingsOf(addon.signatures);
    this.native = new addon.Device({ precision, threads, kernels }, (error) => this.settle(error));
  }

  /** Zeros that last until the device closes. The next step takes the memory, and fails if there is none. */
  allocate(rows: number, columns: number): Tensor {
    this.allocations.push(this.nextBuffer, rows * columns);
    return new Tensor(this, this.nextBuffer++, 0, rows, columns);
  }

  /** The same for a weight that only products read. */
  allocatePacked(rows: number, columns: number): Tensor {
    return this.takesHalves ? this.allocate(rows, columns / 2).asHalves() : this.allocate(rows, columns);
  }

  /** Whether the operands that native/core/ops.h says may be half can be so here. */
  get takesHalves(): boolean {
    return this.hardware.hasHalves && this.settings.precision === "bf16";
  }

  /**
   * Records a step and queues it at once. Resolves to the contents of the tensors that `record` returns, in new memory
   * or in `room`.
   */
  async run(record: (step: Step) => readonly Tensor[], room?: Float32Array): Promise<Float32Array[]> {
    const { program, sizes } = this.programOf(record, room);
    this.native.submit(program);
    this.allocations = [];
    await this.nextOutcome(program);
    recycle(program);
    let end = 0;
    return sizes.map((size) => {
      end += size;
      return program.output.subarray(end - size, end);
    });
  }

  async write(to: Tensor, values: Float32Array): Promise<void> {
    await this.run((step) => {
      step.write(to, values);
      return [];
    });
  }

  get closed(): boolean {
    return this.closing !== undefined;
  }

  /** Lets the queued steps finish, and frees everything. */
  async close(): Promise<void> {
    if (!this.closing) {
      this.closing = this.nextOutcome();
      this.native.close();
    }
    await this.closing;
  }

  /** It gives no tensor back, so the step and all that it recorded are garbage before the device is done. */
  private programOf(
    record: (step: Step) => readonly Tensor[],
    room?: Float32Array,
  ): { program: Program; sizes: number[] } {
    this.checkOpen();
    if (this.recording) throw misuse("run", "one step at a time on a device", "one that began inside another");
    const step = new Step(this, this.encodings);
    let results: readonly Tensor[];
    this.recording = true;
    try {
      results = record(step);
    } finally {
      step.finished = true;
      this.recording = false;
    }
    this.checkOpen(); // `record` may have closed it
    return { program: step.encode(this.allocations, results, room), sizes: results.map(({ size }) => size) };
  }

  private checkOpen(): void {
    if (this.closing) throw new DynctxError("DISPOSED", "This model has been disposed. Load it again to use it.");
  }

  private nextOutcome(program?: Program): Promise<void> {
    if (this.waiters.length === 0) this.native.keepAlive(true);
    return new Promise((resolve, reject) => this.waiters.push({ program, resolve, reject }));
  }

  private settle(error?: NativeError): void {
    const waiter = this.waiters.shift() as Waiter;
    if (this.waiters.length === 0) this.native.keepAlive(false);
    if (!error) waiter.resolve();
    else if (error.code !== "OUT_OF_MEMORY") waiter.reject(new DynctxError(error.code, error.message));
    else
      waiter.reject(
        new DynctxError(error.code, `Out of memory: ${error.message}. Lower ${option("batch")}, or ${option("dim")}.`),
      );
  }
}
