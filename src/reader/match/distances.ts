// How near each mention the clues stand. That is the costliest part of matching, so the device does it.

import { joined } from "../../runtime/groups.js";
import { floats, integers } from "../../runtime/pool.js";
import type { Step } from "../../runtime/step.js";
import type { Tensor } from "../../runtime/tensor.js";
import type { Clues } from "./clues.js";
import type { PassageIndex } from "./passage-index.js";

/** The columns of the op's two tables. `ClueDistances` in native/core/ops.h has their order. */
const [OF_MENTION, OF_CLUE] = [3, 4];

/** Collects that op's operands, question by question: first its clues, and then its mentions. */
export class Distances {
  private readonly mentions: Float32Array;
  private readonly clues: Float32Array;
  private readonly firstPlaces: Int32Array;
  private readonly endPlaces: Int32Array;
  private readonly mentionOffsets: number[] = [];
  private readonly clueOffsets: number[] = [];
  private readonly places: Int32Array[] = [];
  private mentionCount = 0;
  private clueCount = 0;
  /** Where the places of the latest passage start. */
  private placeCount = 0;

  constructor(mentions: number, mostClues: number) {
    this.mentions = floats(mentions * OF_MENTION);
    this.clues = floats(mostClues * OF_CLUE);
    this.firstPlaces = integers(mostClues);
    this.endPlaces = integers(mostClues);
  }

  addQuestion({ places }: PassageIndex, { count, keys, offsets, weights, nearWeights, entities }: Clues): void {
    const latest = this.places.at(-1);
    if (latest !== places.members) {
      this.placeCount += latest?.length ?? 0;
      this.places.push(places.members);
    }
    this.mentionOffsets.push(this.mentionCount);
    this.clueOffsets.push(this.clueCount);
    for (let clue = 0; clue < count; clue++) {
      const at = this.clueCount++;
      this.firstPlaces[at] = this.placeCount + places.offsets[keys[clue]];
      this.endPlaces[at] = this.placeCount + places.offsets[keys[clue] + 1];
      this.clues[at * OF_CLUE] = offsets[clue];
      this.clues[at * OF_CLUE + 1] = weights[clue];
      this.clues[at * OF_CLUE + 2] = nearWeights[clue];
      this.clues[at * OF_CLUE + 3] = (entities >> clue) & 1;
    }
  }

  /** The other two places are those of the nearest rivals. */
  addMention(place: number, before: number, after: number): void {
    const row = OF_MENTION * this.mentionCount++;
    this.mentions[row] = place;
    this.mentions[row + 1] = place - before;
    this.mentions[row + 2] = after - place;
  }

  measure(step: Step, out: Tensor): void {
    const { clueCount } = this;
    step.run("clueDistances", {
      mentions: step.constant(this.mentions, OF_MENTION),
      clues: step.constant(this.clues.subarray(0, clueCount * OF_CLUE), OF_CLUE),
      mentionOffsets: joined([this.mentionOffsets, [this.mentionCount]]),
      clueOffsets: joined([this.clueOffsets, [clueCount]]),
      firstPlaces: this.firstPlaces.subarray(0, clueCount),
      endPlaces: this.endPlaces.subarray(0, clueCount),
      places: joined(this.places),
      out,
    });
  }
}
