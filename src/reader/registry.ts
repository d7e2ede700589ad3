// Each architecture, by its name in model files. They load on demand, because --help prints their variants.

import type { Architecture } from "./architecture.js";
import { ENTITY_VARIANT_NAMES } from "./entity/variants.js";

const REGISTRY = {
  entity: { variants: ENTITY_VARIANT_NAMES, load: () => import("./architectures/entity.js") },
  "deep-lstm": { variants: ["deep-lstm"], load: () => import("./architectures/deep-lstm.js") },
  attentive: { variants: ["attentive"], load: () => import("./architectures/attentive.js") },
  impatient: { variants: ["impatient"], load: () => import("./architectures/impatient.js") },
  memory: { variants: ["memory"], load: () => import("./architectures/memory.js") },
  span: { variants: ["span"], load: () => import("./architectures/span.js") },
} as const;

export type ArchitectureName = keyof typeof REGISTRY;
export type Variant = (typeof REGISTRY)[ArchitectureName]["variants"][number];

export const ARCHITECTURE_NAMES = Object.keys(REGISTRY) as ArchitectureName[];
export const VARIANT_NAMES: readonly Variant[] = ARCHITECTURE_NAMES.flatMap(variantsOf);

export function variantsOf(name: ArchitectureName): readonly Variant[] {
  return REGISTRY[name].variants;
}

export function architectureNameOf(variant: Variant): ArchitectureName {
  return ARCHITECTURE_NAMES.find((name) => variantsOf(name).includes(variant)) as ArchitectureName;
}

export async function loadArchitecture(name: ArchitectureName): Promise<Architecture> {
  return (await REGISTRY[name].load()).architecture;
}

export function architectureOf({ variant }: { readonly variant: Variant }): Promise<Architecture> {
  return loadArchitecture(architectureNameOf(variant));
}
