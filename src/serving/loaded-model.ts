/// <reference lib="esnext.disposable" preserve="true" />

import { withOutputs } from "../io/outputs.js";
import type { Parameters } from "../nn/parameters.js";
import { FORCE_OPTION } from "../option-types.js";
import { checkOptions, checkPathToWrite } from "../options.js";
import type { DeviceChoice } from "../runtime/choose-device.js";
import { closeWhenDropped, Device } from "../runtime/device.js";

export interface CallOptions {
  /** Fails this call with ABORTED, at the latest when the batch under way ends. Other calls go on. */
  readonly signal?: AbortSignal;
}

/** Opens a device for `build` to put a model on, and closes it if that fails. */
export async function onNewDevice<Model>(choice: DeviceChoice, build: (device: Device) => Promise<Model>) {
  const device = await Device.open(choice);
  try {
    return await build(device);
  } catch (error) {
    await device.close();
    throw error;
  }
}

/** What every model in the API has. It holds its device's memory and threads until it is disposed. */
export abstract class LoadedModel {
  private readonly opened: Device;

  /** @internal */
  protected constructor(
    parameters: Parameters,
    readonly device: DeviceChoice,
  ) {
    this.opened = parameters.device;
    closeWhenDropped(parameters, parameters.device); // a call under way holds them, but maybe not this object
  }

  /** Writes a model file atomically. It replaces an existing file only with `force`. */
  async save(path: string, options: { readonly force?: boolean } = {}): Promise<void> {
    checkPathToWrite(path);
    checkOptions(FORCE_OPTION, options);
    return withOutputs([path], options, () => this.write(path));
  }

  /** Calls that need more than the steps already on the device fail with DISPOSED. */
  dispose(): Promise<void> {
    return this.opened.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  [Symbol.dispose](): void {
    void this.dispose();
  }

  protected abstract write(path: string): Promise<void>;
}
