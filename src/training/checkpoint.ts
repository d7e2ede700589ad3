// A loop's whole state as one safetensors file. The tensors stream to and from the device as it holds them.

import { z } from "zod";
import { option } from "../errors.js";
import { fileError } from "../io/files.js";
import { InputError, located, parseJson, validate } from "../io/input.js";
import { type Header, type ReadOn, readInPieces, writeInPieces } from "../io/safetensors.js";
import { allFinite } from "../io/weights.js";
import { pipeline } from "../runtime/pipeline.js";
import type { Tensor } from "../runtime/tensor.js";
import { checkSameRun, type Identity, identitySchema } from "./identity.js";
import { diverged, type Loop } from "./loop.js";

const REMEDY = `It is damaged, or from another version. Start again with ${option("force", true)}, or go on from the model with ${option("init")}.`;

const count = z.uint32();
const randomState = z.array(z.int32()).length(4);
const [examples, seconds] = [z.int().nonnegative(), z.number().nonnegative()];
const stateSchema = z.object({
  format: z.literal(1),
  identity: identitySchema,
  random: randomState,
  clock: z.object({ steps: count, updatedAt: z.array(z.array(count)) }),
  results: z.array(
    z.object({
      epoch: count,
      examples,
      loss: z.number(),
      seconds,
      score: z.number().optional(),
      validLoss: z.number().optional(),
      exactMatch: z.number().optional(),
      kept: z.boolean(),
    }),
  ),
  place: z.object({ order: randomState, batches: count, examples, sum: z.number(), seconds }).optional(),
  /** The checksum of the run's model file at the time, if it had one. Version 0.1.0 left this out. */
  model: z.string().nullish(),
});

/** What a checkpoint says of its run. */
export type RunState = Pick<z.infer<typeof stateSchema>, "identity" | "model">;

/** Fails with DIVERGED, and leaves the earlier checkpoint, if a value is not finite. */
export function saveCheckpoint<Batch>(path: string, loop: Loop<Batch>, run: RunState): Promise<void> {
  const { task, optimizer, results, place } = loop;
  const state = { format: 1, ...run, random: task.random.state, clock: optimizer.clock, results, place };
  const tensors = optimizer.tensors();
  async function* pieces(): AsyncGenerator<Float32Array> {
    for await (const [piece] of pipeline(slices(tensors), (slice) => task.parameters.device.run(() => [slice]))) {
      if (!allFinite(piece)) throw diverged("a weight", place ? loop.epoch : results.length);
      yield piece;
    }
  }
  const metadata = { dynctxCheckpoint: JSON.stringify(state) };
  return writeInPieces(path, { metadata, tensors: typesOf(tensors) }, pieces());
}

export function readIdentity(path: string): Promise<Identity> {
  return readCheckpoint(path, async ({ identity }) => identity);
}

/** Refuses a checkpoint of another run, naming what differs. */
export async function restoreCheckpoint<Batch>(path: string, loop: Loop<Batch>, identity: Identity): Promise<RunState> {
  const { task, optimizer } = loop;
  const { device } = task.parameters;
  const tensors = optimizer.tensors();
  const run = await readCheckpoint(path, async (state, stored, next) => {
    checkSameRun(state.identity, identity, path);
    if (describe(stored) !== describe(typesOf(tensors))) throw new InputError(`the tensors do not fit. ${REMEDY}`);
    for (const slice of slices(tensors)) await device.write(slice, await next(new Float32Array(slice.size)));
    [loop.results, loop.place] = [state.results, state.place];
    [optimizer.clock, task.random.state] = [state.clock, state.random];
    return state;
  });
  await task.parameters.refresh();
  return run;
}

async function readCheckpoint<Result>(
  path: string,
  use: (state: z.infer<typeof stateSchema>, tensors: Header["tensors"], next: ReadOn) => Promise<Result>,
): Promise<Result> {
  try {
    return await readInPieces(path, ({ metadata, tensors }, next) =>
      use(validate(stateSchema, parseJson(metadata.dynctxCheckpoint ?? "", REMEDY), REMEDY), tensors, next),
    );
  } catch (error) {
    throw fileError("read", path, located("INVALID_MODEL", path, error));
  }
}

function typesOf(tensors: ReadonlyMap<string, Tensor>): Header["tensors"] {
  return new Map([...tensors].map(([name, { rows, columns }]) => [name, { dtype: "F32", shape: [rows, columns] }]));
}

function describe(tensors: Header["tensors"]): string {
  return [...tensors].map(([name, { dtype, shape }]) => `${name} ${dtype} ${shape}`).join("\n");
}

function* slices(tensors: ReadonlyMap<string, Tensor>): Generator<Tensor> {
  for (const tensor of tensors.values()) for (const rows of tensor.pieces()) yield tensor.sliceRows(rows);
}
