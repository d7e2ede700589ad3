#!/usr/bin/env node
import { answer } from "./commands/answer.js";
import { ask } from "./commands/ask.js";
import { build } from "./commands/build.js";
import { correlate } from "./commands/correlate.js";
import { demo } from "./commands/demo.js";
import { doctor } from "./commands/doctor.js";
import { evaluate } from "./commands/evaluate.js";
import { explain } from "./commands/explain.js";
import { prepare } from "./commands/prepare.js";
import { score } from "./commands/score.js";
import { similarity } from "./commands/similarity.js";
import { translate } from "./commands/translate.js";
import { run } from "./run.js";

await run("dynctx", (parser) =>
  parser
    .command(prepare)
    .command(ask)
    .command(explain)
    .command(answer)
    .command(evaluate)
    .command(translate)
    .command(score)
    .command(similarity)
    .command(correlate)
    .command(demo)
    .command(doctor)
    .command(build)
    .epilogue("To train a model, see dynctx-train."),
);
