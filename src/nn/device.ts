/// <reference lib="esnext.disposable" preserve="true" />

import { chooseDevice, DEVICE_OPTIONS, type DeviceChoice, type DeviceOptions } from "../runtime/choose-device.js";
import { closeWhenDropped, Device as Queue } from "../runtime/device.js";
import { optionsOf } from "./checks.js";
import { probe } from "./probe.js";

/** A CPU or a GPU, which holds the memory of all models on it until it is disposed. */
export class Device {
  readonly backend: DeviceChoice["backend"];
  readonly precision: DeviceChoice["precision"];
  /** The processor's or the GPU's name. */
  readonly name: string;

  /** @internal */
  constructor(
    /** @internal */
    readonly queue: Queue,
    choice: DeviceChoice,
  ) {
    ({ backend: this.backend, precision: this.precision, name: this.name } = choice);
    closeWhenDropped(this, queue);
  }

  /** Lets the queued steps finish, and frees everything. */
  dispose(): Promise<void> {
    return this.queue.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }
}

/**
 * By default a GPU that passes its self-check, or else the CPU, in fp32. The precision "auto" takes bf16 if it can.
 * "int8" takes the CPU, and runs models without gradients.
 */
export async function openDevice(options: DeviceOptions = {}): Promise<Device> {
  const given: DeviceOptions = { precision: "fp32", ...optionsOf("openDevice", DEVICE_OPTIONS, options) };
  const choice = await chooseDevice(given, given.precision === "int8" ? "inference" : "training", probe);
  return new Device(await Queue.open(choice), choice);
}
