import fc from "fast-check";
import { expect, test } from "vitest";
import { type Line, scheduleWaves } from "../../src/reader/entity/waves.js";

const ENTITIES = 8;

const entitiesOf = ({ tokens }: Line): number[] => [...tokens].filter((token) => token < 0);

test("each sentence runs once, after every earlier one that shares an entity, in the fewest waves", () => {
  const sentence = fc.array(fc.integer({ min: -ENTITIES, max: 20 }), { minLength: 1, maxLength: 8 }).map(
    (tokens): Line => ({
      tokens: Int32Array.from(tokens),
      start: 0,
      end: tokens.length,
      mentioned: tokens.filter((token) => token < 0).map((token) => ~token),
      blank: -1,
    }),
  );
  const property = fc.property(fc.array(sentence, { maxLength: 40, size: "max" }), (sentences) => {
    const waves = scheduleWaves(sentences, ENTITIES);
    const waveOf = (line: Line): number => waves.findIndex((wave) => wave.includes(line));
    expect(waves.flat()).toHaveLength(sentences.length);
    const chainLengths = new Map<Line, number>();
    sentences.forEach((line, at) => {
      const shares = (other: Line): boolean => entitiesOf(other).some((entity) => entitiesOf(line).includes(entity));
      const awaited = sentences.slice(0, at).filter(shares);
      expect(waveOf(line)).toBeGreaterThan(Math.max(-1, ...awaited.map(waveOf)));
      chainLengths.set(line, 1 + Math.max(0, ...awaited.map((other) => chainLengths.get(other) as number)));
    });
    expect(waves).toHaveLength(Math.max(0, ...chainLengths.values()));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
