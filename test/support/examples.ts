import type { ClozeRecord } from "../../src/index.js";
import { writeModelFile } from "../../src/io/model-file.js";
import { Random } from "../../src/random.js";
import { story } from "../../src/reader/demo/stories.js";
import { ENTITY_VARIANTS, type EntityVariant } from "../../src/reader/entity/variants.js";
import { scratch } from "./files.js";
import type { PlainModel, PlainPassage } from "./plain-reader.js";

/** Out of order, and with fewer slots than a passage has entities. */
export const VOCABULARY =
  "met @entity2 <eos> . @entity0 and <unk> saw @placeholder @entity3 <bos> left @entity1 it".split(" ");

/** Repeated mentions, unknown words, sentences of one token or no entity, absent entities and candidates. */
export const PASSAGES: readonly PlainPassage[] = [
  {
    passage: [
      "@entity7 met @entity3 and @entity7 left .",
      "it rained .",
      "@entity9 saw it",
      "@entity3 saw @entity9 and @entity40 yesterday .",
      "@entity5",
      "@entity7 and @entity40 met @entity40 .",
    ],
    questions: [
      { question: "@placeholder met @entity3 and @entity3", answer: "@entity7" },
      { question: "it rains and @placeholder yesteryear", answer: "@entity40" },
      { question: "@entity88 and @entity77 saw @placeholder and @entity88 .", answer: "@entity5" },
      {
        question: "@entity77 saw @entity9 and @placeholder",
        answer: "@entity9",
        candidates: ["@entity40", "@entity9"],
      },
    ],
  },
  { passage: ["@entity1 left ."], questions: [{ question: "@placeholder left", answer: "@entity1" }] },
  {
    passage: ["@entity1 saw @entity0 .", "@entity0 left and met it and left ."],
    questions: [
      { question: "@placeholder", answer: "@entity0" },
      { question: "rains left and it met @entity1 saw @placeholder . met", answer: "@entity0" },
    ],
  },
];

/** Weights large enough, and biases far enough from zero, that every term shows in the answers. */
export function randomModel(shape: Pick<PlainModel, "dim" | "byway" | "maxPooling" | "matchFeatures">) {
  const { dim, byway, maxPooling, matchFeatures } = shape;
  const options = { ...shape, normalization: matchFeatures ? { suffixes: ["s", "ed", "d"], letters: 4 } : undefined };
  const shapes: Record<string, number[]> = { embedding: [VOCABULARY.length, dim] };
  const affine = (name: string, inputs: number, outputs = dim): void => {
    shapes[`${name}.weight`] = [outputs, inputs];
    shapes[`${name}.bias`] = [outputs];
  };
  for (const side of ["passage", "question"]) {
    for (const lstm of [`${side}.forward`, `${side}.backward`]) {
      shapes[`${lstm}.weight_ih`] = shapes[`${lstm}.weight_hh`] = [4 * dim, dim];
      shapes[`${lstm}.bias`] = [4 * dim];
    }
    if (maxPooling) affine(`${side}_entity`, dim);
  }
  for (const name of ["context", "match", "cue"]) affine(name, 4 * dim);
  for (const name of ["attention.weight", "value.weight"]) shapes[name] = [dim, dim];
  for (const name of ["attention.vector", "in_question", ...(byway ? ["byway"] : [])]) shapes[name] = [dim];
  if (matchFeatures) {
    affine("matcher.mention", 32, 32);
    affine("matcher.entity", 48, 32);
    shapes["matcher.attention"] = shapes["matcher.output"] = [32];
    shapes.idf = [VOCABULARY.length];
  }

  const random = new Random(dim);
  const weights = new Map(
    Object.entries(shapes).map(([name, shape]) => {
      const [rows, columns] = shape;
      const deviation = columns && name !== "embedding" ? 1.5 / Math.sqrt(columns) : 0.4;
      const draw = (): number => (name === "idf" ? random.uniform() : deviation * random.normal());
      const data = Float32Array.from({ length: rows * (columns ?? 1) }, draw);
      return [name, { shape, data }];
    }),
  );
  const tensors = new Map([...weights].map(([name, { data }]) => [name, [...data]]));
  const plain: PlainModel = { ...options, vocabulary: VOCABULARY, tensors };
  return { plain, file: { kind: "reader", options, vocabulary: VOCABULARY, weights } };
}

export function stories(count: number): ClozeRecord[] {
  const random = new Random(count);
  return Array.from({ length: count }, () => story(random, true));
}

/** Two to four people each do one thing, and the question asks who did one of them. */
export function oneFactStories(count: number): ClozeRecord[] {
  const random = new Random(count);
  return Array.from({ length: count }, () => {
    const deeds = random.shuffle("sang left slept ran won fell ate wrote".split(" ")).slice(0, 2 + random.below(3));
    const asked = random.below(deeds.length);
    return {
      passage: deeds.map((deed, at) => `@entity${at} ${deed} .`),
      questions: [{ question: `@placeholder ${deeds[asked]}`, answer: `@entity${asked}` }],
    };
  });
}

export async function savedModel(variant: EntityVariant, dim: number): Promise<{ plain: PlainModel; path: string }> {
  const { plain, file } = randomModel({ dim, ...ENTITY_VARIANTS[variant] });
  const path = scratch("model.safetensors");
  await writeModelFile(path, file);
  return { plain, path };
}
