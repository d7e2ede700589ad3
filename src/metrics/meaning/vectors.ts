// The built-in reader's word vectors. Opening the whole reader would take longer than scoring a test set does.

import { CHECKSUM_KEY, type Checksum } from "../../io/checksum.js";
import { fileError } from "../../io/files.js";
import { InputError, located } from "../../io/input.js";
import { packageFile } from "../../io/package-files.js";
import { bytesIn, readInPieces } from "../../io/safetensors.js";
import { WordRanks } from "./ranks.js";

export interface WordVectors {
  /** In lower case, the most frequent first. */
  readonly words: WordRanks;
  /** A row for each word, which is zero if it has no vector. Cosines do not need the rows' scales. */
  readonly levels: Int8Array;
  /** The file's checksums. */
  readonly version: string;
}

const [LEVELS, VOCABULARY] = ["vectors.levels", '"vocabulary":'];

export function readBuiltInVectors(): Promise<WordVectors> {
  const path = packageFile("models/reader.safetensors");
  return readInPieces(path, async ({ metadata, tensors }, next) => {
    let levels: Int8Array | undefined;
    for (const [name, type] of tensors) {
      const bytes = await next(new Int8Array(bytesIn(type)));
      if (name === LEVELS) levels = bytes;
    }
    if (!levels?.length || !metadata[CHECKSUM_KEY]) throw new InputError("no word vectors. Install dynctx again.");
    const sums: Checksum = JSON.parse(metadata[CHECKSUM_KEY]);
    const words = new WordRanks(metadata.dynctx, metadata.dynctx.indexOf(VOCABULARY) + VOCABULARY.length);
    return { words, levels, version: sums.metadata + sums.tensors };
  }).catch((error) => {
    throw fileError("read", path, located("INVALID_MODEL", path, error));
  });
}
