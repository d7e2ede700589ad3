// Nothing heavy is imported here, because --help prints these.

export interface Parts {
  readonly byway: boolean;
  readonly maxPooling: boolean;
  readonly matchFeatures: boolean;
}

export const ENTITY_VARIANTS = {
  basic: { byway: false, maxPooling: false, matchFeatures: false },
  byway: { byway: true, maxPooling: false, matchFeatures: false },
  "max-pooling": { byway: false, maxPooling: true, matchFeatures: false },
  full: { byway: true, maxPooling: true, matchFeatures: false },
  matched: { byway: true, maxPooling: true, matchFeatures: true },
} as const satisfies Record<string, Parts>;

export type EntityVariant = keyof typeof ENTITY_VARIANTS;
export const ENTITY_VARIANT_NAMES = Object.keys(ENTITY_VARIANTS) as EntityVariant[];

export interface EntitySettings {
  /** False leaves `matched` with its match features alone. */
  readonly network: boolean;
  /** The match features' layers learn at this many times `rate`. */
  readonly matchRateFactor: number;
}

export const ENTITY_DEFAULTS: EntitySettings = { network: true, matchRateFactor: 5 };
