import { z } from "zod";
import { anyData, callback, FORCE_OPTION, filePath, SIGNAL_OPTION } from "../option-types.js";
import { DEVICE_OPTIONS } from "../runtime/choose-device.js";

/** What every kind of training takes, beside its model's settings. */
export const TRAINING_OPTIONS = {
  train: anyData,
  valid: anyData,
  init: filePath,
  vectors: filePath,
  out: z.string().optional(),
  ...FORCE_OPTION,
  resume: z.boolean().optional(),
  checkpointMinutes: z.number().min(0).optional(),
  ...DEVICE_OPTIONS,
  ...SIGNAL_OPTION,
  onStart: callback,
  onResume: callback,
  onProgress: callback,
  onEpoch: callback,
};
