#!/usr/bin/env node
import { table } from "./commands/table.js";
import { trainReader } from "./commands/train-reader.js";
import { trainSeq2seq } from "./commands/train-seq2seq.js";
import { run } from "./run.js";

await run("dynctx-train", (parser) => parser.command(trainReader).command(trainSeq2seq).command(table));
