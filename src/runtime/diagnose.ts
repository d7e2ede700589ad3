import { DynctxError } from "../errors.js";
import { type BackendName, loadBackend, type Precision, precisionsOf } from "./addon.js";
import { type Probe, selfCheck } from "./choose-device.js";

export interface BackendReport {
  readonly backend: BackendName;
  readonly usable: boolean;
  /** The processor and its instruction sets, or the GPU and its driver. */
  readonly details: Readonly<Record<string, string>>;
  /** Those that passed the self-check. */
  readonly precisions: readonly Precision[];
  /** What failed, and the remedy. */
  readonly problem?: string;
}

export async function diagnoseBackend(backend: BackendName, probe: Probe): Promise<BackendReport> {
  let details: BackendReport["details"] = {};
  const precisions: Precision[] = [];
  try {
    const { hardware } = await loadBackend(backend);
    details = hardware.details;
    for (const precision of precisionsOf(hardware)) {
      await selfCheck({ backend, precision, threads: 2 }, probe);
      precisions.push(precision);
    }
    return { backend, usable: true, details, precisions };
  } catch (error) {
    if (!(error instanceof DynctxError)) throw error;
    return { backend, usable: precisions.length > 0, details, precisions, problem: error.message };
  }
}
