// Nothing heavy is imported here, because --help prints these.

export const OPTIMIZERS = ["adam", "rmsprop", "sgd", "muon"] as const;
export type OptimizerName = (typeof OPTIMIZERS)[number];

export const DEFAULT_CHECKPOINT_MINUTES = 5;
