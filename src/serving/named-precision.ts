import { loadBackend, precisionsOf } from "../runtime/addon.js";
import type { DeviceChoice, DeviceOptions } from "../runtime/choose-device.js";

/** Unless the caller has named a precision, the first of a model file's that the chosen device has. */
export async function inNamedPrecision(
  choice: DeviceChoice,
  { precision = "auto", kernels }: DeviceOptions,
  named: string | readonly string[] = [],
): Promise<DeviceChoice> {
  if (precision !== "auto" || kernels !== undefined) return choice; // forced kernels may lack it
  const available = precisionsOf((await loadBackend(choice.backend)).hardware);
  const [first = choice.precision] = [named].flat().flatMap((name) => available.filter((one) => one === name));
  return { ...choice, precision: first };
}
