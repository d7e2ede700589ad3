import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { toFloats, toHalves } from "../../src/io/dtypes.js";
import { readSafetensors, writeSafetensors } from "../../src/io/safetensors.js";
import { scratch } from "../support/files.js";

/** As another program would write it. */
function foreign(
  metadata: object,
  tensors: [name: string, dtype: string, data: Uint16Array | Float32Array | Float64Array][],
) {
  let end = 0;
  const entries = tensors.map(([name, dtype, { length, byteLength }]) => {
    end += byteLength;
    return [name, { dtype, shape: [length], data_offsets: [end - byteLength, end] }];
  });
  const header = Buffer.from(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  const parts = [BigUint64Array.of(BigInt(header.length)), ...tensors.map(([, , data]) => data)];
  const [length, ...data] = parts.map(({ buffer }) => Buffer.from(buffer));
  return scratch("foreign", Buffer.concat([length, header, ...data]));
}

const floatsIn = async (path: string) =>
  Object.fromEntries([...(await readSafetensors(path)).tensors].map(([name, { data }]) => [name, [...data]]));

async function written() {
  const path = scratch("model");
  const tensors = new Map([
    ["a", { shape: [2], data: Float32Array.of(1, -2) }],
    ["b", { shape: [1], data: Float32Array.of(0.5) }],
  ]);
  await writeSafetensors(path, { metadata: { dynctx: "words" }, tensors });
  return path;
}

test("reads half and double precision as floats", async () => {
  const path = foreign({}, [
    ["half", "F16", Uint16Array.of(0x3c00, 0xc100, 0x0001, 0x7bff, 0x7c00)],
    ["brain", "BF16", Uint16Array.of(0x3f80, 0xc020)],
    ["double", "F64", Float64Array.of(0.1)],
  ]);
  expect(await floatsIn(path)).toEqual({
    half: [1, -2.5, 2 ** -24, 65504, Number.POSITIVE_INFINITY],
    brain: [1, -2.5],
    double: [Math.fround(0.1)],
  });
});

test("every half survives float32, and a tie between two rounds to the even one", () => {
  const halves = Uint16Array.from({ length: 0x7c00 }, (_, bits) => bits);
  const floats = toFloats("F16", new Uint8Array(halves.buffer));
  expect(toHalves(floats).join()).toBe(halves.join());
  expect(toHalves(floats.map((value) => -value)).join()).toBe(halves.map((bits) => bits | 0x8000).join());
  const ties = floats.slice(1).map((value, at) => (value + floats[at]) / 2);
  expect(toHalves(ties).join()).toBe(ties.map((_, at) => at + (at % 2)).join());
  for (const value of [65520, Number.NaN]) expect(() => toHalves(Float32Array.of(value))).toThrow("F16");
});

test("stores a tensor as F16 on request, and bytes as they are", async () => {
  const path = scratch("model");
  const bytes = new Map([
    ["words", { shape: [3], data: Uint8Array.of(0, 128, 255) }],
    ["codes", { shape: [1, 2], data: Int8Array.of(-128, 127) }],
  ]);
  const tensors = new Map([
    ["half", { shape: [1], data: Float32Array.of(0.1), storedAs: "F16" as const }],
    ["full", { shape: [1], data: Float32Array.of(0.1) }],
  ]);
  await writeSafetensors(path, { metadata: {}, tensors, bytes });
  expect((await readSafetensors(path)).bytes).toEqual(bytes);
  expect(await floatsIn(path)).toEqual({ half: [0.0999755859375], full: [Math.fround(0.1)] });
});

test("a changed bit in the data or the metadata is refused", async () => {
  const bytes = readFileSync(await written());
  for (const at of [bytes.indexOf("words"), bytes.length - 12, bytes.length - 1]) {
    await expect(readSafetensors(scratch("damaged", bytes.with(at, bytes[at] ^ 1)))).rejects.toThrow("checksum");
  }
});

test("a file that another program has reordered or converted, with its metadata, still loads", async () => {
  const metadata = { ...(await readSafetensors(await written())).metadata, format: "pt" };
  const reordered = foreign(metadata, [
    ["b", "F32", Float32Array.of(0.5)],
    ["a", "F32", Float32Array.of(1, -2)],
  ]);
  const converted = foreign(metadata, [
    ["a", "F16", Uint16Array.of(0x3c00, 0xc000)],
    ["b", "F16", Uint16Array.of(0x3800)],
  ]);
  for (const path of [reordered, converted]) expect(await floatsIn(path)).toEqual({ a: [1, -2], b: [0.5] });
});
