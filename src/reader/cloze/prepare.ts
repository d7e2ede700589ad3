import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { z } from "zod";
import { writeAtomically } from "../../io/files.js";
import { withOutputs } from "../../io/outputs.js";
import { checkNotInputs } from "../../io/overwriting.js";
import { FORCE_OPTION } from "../../option-types.js";
import { checkOptions } from "../../options.js";
import {
  newTally,
  PREPARE_OPTIONS,
  type Prepared,
  type PrepareOptions,
  type TextSource,
  tallied,
} from "../../text/prepare.js";

type Output = { readonly out: string; readonly force?: boolean };

const OUTPUT_OPTIONS = { out: z.string("name the file to write, or use prepareQuestions"), ...FORCE_OPTION };
const BLOCK_CHARACTERS = 1 << 20;

/** Writes the records of `prepareQuestions` as JSON Lines, gzipped if `out` ends in .gz. */
export async function prepare(source: TextSource, options: PrepareOptions & Output): Promise<Prepared> {
  checkOptions({ ...PREPARE_OPTIONS, ...OUTPUT_OPTIONS }, options);
  const tally = newTally();
  const encode = (text: string) => (/\.gz$/i.test(options.out) ? promisify(gzip)(text) : text);
  async function* blocks(): AsyncGenerator<string | Buffer> {
    let block = "";
    for await (const record of tallied(source, options, tally)) {
      block += `${JSON.stringify(record)}\n`;
      if (block.length < BLOCK_CHARACTERS) continue;
      yield encode(block);
      block = "";
    }
    yield encode(block);
  }
  await checkNotInputs([options.out], [source].flat());
  await withOutputs([options.out], options, () => writeAtomically(options.out, blocks()));
  return tally;
}
