// Runs those of the models' CUDA tests that take only a few steps on the shim.
import { defineConfig } from "vitest/config";
import base from "../../../../vitest.config.js";

const SHORT_TESTS = [
  "self-check",
  "out of memory",
  "(basic|matched) .* d = 52",
  "near the plain reader",
  "translator at d = 40",
  "'additive' attention, feedContext true has .* true",
];

export default defineConfig({
  test: {
    ...base.test,
    include: ["test/{runtime/device,reader/reader,seq2seq/translator}.test.ts"],
    testNamePattern: new RegExp(`^(cuda|auto takes a GPU) .*(${SHORT_TESTS.join("|")})`),
    setupFiles: ["test/native/shim/races/load-shim.ts"],
  },
});
