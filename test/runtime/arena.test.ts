import fc from "fast-check";
import { expect, test } from "vitest";
import { Arena } from "../../src/runtime/arena.js";

function planOf(sizes: readonly number[], ops: readonly (readonly number[])[]) {
  const arena = new Arena();
  for (const size of sizes) arena.add(size);
  for (const blocks of ops) {
    for (const block of blocks) arena.use(block);
    arena.endOp();
  }
  return arena.plan();
}

test("a chain of ops goes back and forth between two places, and an unused block takes none", () => {
  const chain = [0, 1, 2, 3].map((block) => [block, block + 1]);
  expect(planOf([8, 8, 8, 8, 8, 99], chain)).toEqual({ offsets: [0, 8, 0, 8, 0, -1], floats: 16 });
});

test.each([[[0, 1, 2]], [[2, 1, 0]], [[0, 2, 1]]])("neighbours freed in the order %j make one range", (order) => {
  const ops = [[0, 1, 2, 3], ...order.map((block) => [block]), [3, 4]];
  expect(planOf([1, 2, 3, 1, 6], ops)).toEqual({ offsets: [0, 1, 3, 6, 0], floats: 7 });
});

test("blocks that are alive together never overlap", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 20, maxLength: 20 });
  const program = fc.array(fc.array(fc.nat(19), { maxLength: 3 }), { minLength: 5, maxLength: 30 });
  const property = fc.property(sizes, program, (sizes, ops) => {
    const { offsets, floats } = planOf(sizes, ops);
    for (const now of ops.keys()) {
      const [before, after] = [ops.slice(0, now + 1).flat(), ops.slice(now).flat()];
      const alive = [...new Set(before)].filter((block) => after.includes(block));
      const cells = alive.flatMap((block) => Array.from({ length: sizes[block] }, (_, at) => offsets[block] + at));
      expect(new Set(cells.filter((cell) => cell >= 0 && cell < floats)).size).toBe(cells.length);
    }
  });
  fc.assert(property, { seed: 1 });
});
