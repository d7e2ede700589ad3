// Links each question to every mention of its candidates.

import { candidateCount, type Passage } from "../../data/cloze/passage.js";
import { Sequences } from "../../nn/sequences.js";
import { countUp, groupBy, joined } from "../../runtime/groups.js";
import { mentionsIn } from "../match/passage-index.js";

export interface MentionLinks {
  /** Places among the tokens of all passages, and among those of all questions. */
  readonly mentions: Int32Array;
  readonly blanks: Int32Array;
  /** Each link's mention. The links lie in order of question, and then of candidate. */
  readonly links: Int32Array;
  readonly byQuestion: Sequences;
  readonly byCandidate: Sequences;
  /** For each link, 1 if its question names its candidate, unless that question names them all. */
  readonly named: readonly number[];
}

export function linksOf(passages: readonly Passage[]): MentionLinks {
  const mentions: Int32Array[] = [];
  const [blanks, links, named, byQuestion, byCandidate]: number[][] = [[], [], [], [], []];
  let [passageStart, questionStart, firstMention] = [0, 0, 0];
  for (const passage of passages) {
    const places = mentionsIn(passage.tokens);
    const { offsets, members } = groupBy(
      places.map((place) => ~passage.tokens[place]),
      passage.entities.length,
    );
    for (const question of passage.questions) {
      const ranks = question.candidates ?? countUp(candidateCount(passage, question));
      const [inQuestion, firstLink] = [new Set(question.tokens), links.length];
      const namesAll = ranks.every((rank) => inQuestion.has(~rank));
      for (const rank of ranks) {
        byCandidate.push(offsets[rank + 1] - offsets[rank]);
        for (let at = offsets[rank]; at < offsets[rank + 1]; at++) {
          links.push(firstMention + members[at]);
          named.push(Number(!namesAll && inQuestion.has(~rank)));
        }
      }
      byQuestion.push(links.length - firstLink);
      blanks.push(questionStart + question.blank);
      questionStart += question.tokens.length;
    }
    mentions.push(places.map((place) => passageStart + place));
    passageStart += passage.tokens.length;
    firstMention += places.length;
  }
  return {
    mentions: joined(mentions),
    blanks: new Int32Array(blanks),
    links: new Int32Array(links),
    byQuestion: new Sequences(byQuestion),
    byCandidate: new Sequences(byCandidate),
    named,
  };
}
