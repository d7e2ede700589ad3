// A loop's whole state as one safetensors file. The tensors stream to and from the device as it holds them.

import { z } from "zod";
import { fileError } from "../io/files.js";
import { InputError, located, parseJson, validate } from "../io/input.js";
import { type Header, type ReadOn, readInPieces, writeInPieces } from "../io/safetensors.js";
import { allFinite } from "../io/weights.js";
import { pipeline } from "../runtime/pipeline.js";
import type { Tensor } from "../runtime/tensor.js";
import { checkSameRun, type Identity, identitySchema } from "./identity.js";
import { diverged, type Loop } from "./loop.js";

const REMEDY = "It is damaged, or from another version. Start again with --force, or go on from the model with --init.";

const count = z.uint32();
const randomState = z.array(z.int32()).length(4);
const [examples, seconds] = [z.int().nonnegative(), z.number().nonnegative()];
const stateSchema = z.object({
  format: z.literal(1),
  identity: identitySchema,
  random: randomState,
  clock: z.object({ steps: count, updatedAt: z.array(z.array(count)) }),
  results: z.array(
    z.object({ epoch: count, examples, loss: z.number(), seconds, score: z.number().optional(), kept: z.boolean() }),
  ),
  place: z.object({ order: randomState, batches: count, examples, sum: z.number(), seconds }).optional(),
});

/** Fails with DIVERGED, and leaves the earlier checkpoint, if a value is not finite. */
export function saveCheckpoint<Batch>(path: string, loop: Loop<Batch>, identity: Identity): Promise<void> {
  const { task, optimizer, results, place } = loop;
  const state = { format: 1, identity, random: task.random.state, clock: optimizer.clock, results, place };
  const tensors = optimizer.tensors();
  async function* pieces(): AsyncGenerator<Float32Array> {
    for await (const [piece] of pipeline(slices(tensors), (slice) => task.parameters.device.run(() => [slice]))) {
      if (!allFinite(piece)) throw diverged("a weight", place ? loop.epoch : results.length);
      yield piece;
    }
  }
  const metadata = { dynctxCheckpoint: JSON.stringify(state) };
  return writeInPieces(path, { metadata, shapes: shapesOf(tensors) }, pieces());
}

export function readIdentity(path: string): Promise<Identity> {
  return readCheckpoint(path, async ({ identity }) => identity);
}

/** Refuses a checkpoint of another run, naming what differs. */
export async function restoreCheckpoint<Batch>(path: string, loop: Loop<Batch>, identity: Identity): Promise<void> {
  const { task, optimizer } = loop;
  const { device } = task.parameters;
  const tensors = optimizer.tensors();
  await readCheckpoint(path, async (state, shapes, next) => {
    checkSameRun(state.identity, identity, path);
    if (`${[...shapes]}` !== `${[...shapesOf(tensors)]}`) throw new InputError(`the tensors do not fit. ${REMEDY}`);
    for (const slice of slices(tensors)) await device.write(slice, await next(new Float32Array(slice.size)));
    [loop.results, loop.place] = [state.results, state.place];
    [optimizer.clock, task.random.state] = [state.clock, state.random];
  });
  await task.parameters.refresh();
}

async function readCheckpoint<Result>(
  path: string,
  use: (state: z.infer<typeof stateSchema>, shapes: Header["shapes"], next: ReadOn) => Promise<Result>,
): Promise<Result> {
  try {
    return await readInPieces(path, ({ metadata, shapes }, next) =>
      use(validate(stateSchema, parseJson(metadata.dynctxCheckpoint ?? "", REMEDY), REMEDY), shapes, next),
    );
  } catch (error) {
    throw fileError("read", path, located("INVALID_MODEL", path, error));
  }
}

function shapesOf(tensors: ReadonlyMap<string, Tensor>): Header["shapes"] {
  return new Map([...tensors].map(([name, { rows, columns }]) => [name, [rows, columns]]));
}

function* slices(tensors: ReadonlyMap<string, Tensor>): Generator<Tensor> {
  for (const tensor of tensors.values()) for (const rows of tensor.pieces()) yield tensor.sliceRows(rows);
}
