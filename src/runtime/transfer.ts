// Matrices between the host, unpadded, and the device. They go a piece at a time, so the event loop stays free.

import { shrink, shrinkableFloats } from "../io/weights.js";
import type { Device } from "./device.js";
import { type Axis, pad, unpad } from "./padding.js";
import { pipeline } from "./pipeline.js";
import type { Step } from "./step.js";
import type { Range, Tensor } from "./tensor.js";

/** A matrix on the device, with its padding. */
export interface Padded {
  readonly tensor: Tensor;
  readonly rows: Axis;
  readonly columns: Axis;
}

/** It goes from the end, so that data to `useUp` gives back its memory as the device takes it, if it can shrink. */
export async function upload(device: Device, to: Padded, data: Float32Array, useUp: boolean): Promise<void> {
  const pieces = [...piecesOf(to, data)];
  const staging = new Float32Array(largestOf(pieces, to)); // a write copies it at once
  const written = pipeline(pieces.reverse(), ({ range, start, plain }) => {
    const rows = to.tensor.sliceRows(range);
    const padded = pad(plain, to.columns, staging.subarray(0, rows.size));
    if (useUp) shrink(data, start);
    return device.write(rows, padded);
  });
  for await (const _ of written);
}

/**
 * `atOnce` queues all pieces now, so that no later step shows in them, at the price of holding them all. `record` may
 * compute the rows that are read in place of the stored ones.
 */
export async function download(
  device: Device,
  from: Padded,
  atOnce = false,
  record = (_: Step, range: Range): Tensor => from.tensor.sliceRows(range),
): Promise<Float32Array> {
  const data = shrinkableFloats(from.rows.size * from.columns.size);
  const pieces = [...piecesOf(from, data)];
  // Pieces take turns with a few buffers. New ones would wait for the collector, beside the copy that they make up.
  const spare: Float32Array[] = [];
  const most = largestOf(pieces, from);
  const copy = async ({ range, plain }: { range: Range; plain: Float32Array }): Promise<void> => {
    const room = spare.pop() ?? new Float32Array(most);
    const [padded] = await device.run((step) => [record(step, range)], room);
    unpad(padded, from.columns, plain);
    spare.push(room);
  };
  if (atOnce) await Promise.all(pieces.map(copy));
  else for await (const _ of pipeline(pieces, copy));
  return data;
}

function largestOf(pieces: readonly { range: Range }[], { tensor }: Padded): number {
  return pieces.reduce((most, { range }) => Math.max(most, range.count), 0) * tensor.columns;
}

/** Runs of the tensor's real rows, each with its part of the host's data. */
function* piecesOf({ tensor, rows, columns }: Padded, data: Float32Array) {
  let end = 0;
  for (const { paddedStart: first, count: real } of rows.runs) {
    for (const { start, count } of tensor.sliceRows({ start: first, count: real }).pieces()) {
      const from = end;
      end += count * columns.size;
      yield { range: { start: first + start, count }, start: from, plain: data.subarray(from, end) };
    }
  }
}
