// The options that every kind of model is trained with.

import { z } from "zod";
import { LIMITS } from "../io/limits.js";
import { OPTIMIZERS, type OptimizerName } from "./defaults.js";

export const dimSchema = z.int().min(1).max(LIMITS.dim);

export const COMMON_SETTINGS = {
  batch: z.int().min(1),
  optimizer: z.enum(OPTIMIZERS),
  rate: z.number().positive(),
  rateDecay: z.number().positive(),
  dropout: z.number().min(0).lt(1),
  clip: z.number().min(0),
  minCount: z.int().min(1),
  seed: z.uint32(),
};

/** The rate of the model that training goes on from, which suits only the optimiser that it had. */
export function inheritedRate(
  optimizer: OptimizerName,
  initial?: { readonly optimizer?: OptimizerName; readonly rate?: number },
): number | undefined {
  return optimizer === initial?.optimizer ? initial.rate : undefined;
}
