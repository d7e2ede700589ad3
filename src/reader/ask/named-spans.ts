// Where a question has a blank, or entities are given, a span reader also weighs the text's names as such.

import { throwIfAborted } from "../../errors.js";
import type { GivenEntity } from "../../text/marked-text.js";
import { writtenOut } from "../../text/prose.js";
import type { Span } from "../../text/words.js";
import { giveTurn, isOverdue } from "../../turns.js";
import { score } from "../cloze/answering.js";
import type { ReaderModel } from "../model.js";
import type { PreparedText } from "../search/prepared-text.js";
import { softmax } from "../span/decode.js";
import type { Finding, Found } from "../span/finding.js";
import { Excerpt } from "./excerpt.js";
import { byMatches } from "./matching.js";
import { rankNames } from "./names.js";
import { findNames, type Query, queryOfText } from "./query.js";
import { type AskOptions, type Evidence, placed, type RankedName } from "./reply.js";

/** Their probabilities are given that the text has an answer. */
interface Weighed {
  readonly names: readonly RankedName[];
  /** The candidates that are no name. */
  readonly others: readonly Found[];
  readonly absent: readonly string[];
}

/** What may stand before a name in a span that means no more than it: an article, titles, or "a pilot, ". */
const BEFORE_A_NAME = /^(?:the\s+)?(?:\p{Lu}\p{L}*\.?\s+)*$|\s\p{Ll}+,\s+$/u;
/** Stands for a question without a blank, of which the match features can make nothing. */
const ONLY_A_BLANK = "[X]";
/** The passages in which an entity is sought that those read do not mention. */
const PASSAGES_SOUGHT = 3;
/** The span reader's say in which name fills a blank. In a language that it does not know, it only breaks ties. */
const SPAN_WEIGHT = { known: 0.5, unknownLanguage: 0.01 };

/**
 * The span reader decides how likely the answer is to be a name. Which name it is, it decides together with the
 * cloze reader, by the geometric mean of the two.
 */
export async function weighNames(
  model: ReaderModel,
  text: PreparedText,
  finding: Finding,
  blanked: string | undefined,
  { entities, signal }: AskOptions,
): Promise<Weighed | undefined> {
  const excerpt = Excerpt.inProse(finding.readings.map(({ passage }) => passage));
  const named = await findNames(excerpt.text, entities, signal);
  if (!entities && Object.keys(named.names).length === 0) return undefined;
  const query = queryOfText(named, blanked ?? ONLY_A_BLANK);
  const logProbabilities =
    blanked === undefined
      ? evenly(query)
      : await (finding.unknownLanguage ? byMatches(model, query) : asCloze(model, query, signal));
  const byCloze = rankNames(query, excerpt, { logProbabilities }, {});

  const pointed = byCloze.map(({ sentences }) =>
    sentences.map((sentence) => ({ sentence, share: pointedAt(finding, sentence) })).sort((a, b) => b.share - a.share),
  );
  const spanWeight =
    blanked === undefined ? 1 : finding.unknownLanguage ? SPAN_WEIGHT.unknownLanguage : SPAN_WEIGHT.known;
  const shares = softmax(
    byCloze.map(({ probability }, at) => {
      const bySpans = pointed[at].reduce((sum, { share }) => sum + share, Number.MIN_VALUE);
      return spanWeight * Math.log(bySpans) + (1 - spanWeight) * Math.log(probability + Number.MIN_VALUE);
    }),
  );
  const others = entities ? [] : finding.candidates.filter((found) => !isName(found, byCloze));
  const ofNames = others.reduce((rest, { share }) => Math.max(rest - share, 0), 1);
  const names = byCloze.map(({ name }, at) =>
    placed(
      name,
      ofNames * shares[at],
      pointed[at].map(({ sentence }) => sentence),
    ),
  );

  const missing = entities?.filter((entity) => query.absent.includes([entity].flat()[0])) ?? [];
  const elsewhere = text.passages.length > finding.readings.length ? await mentionedIn(text, missing, signal) : [];
  const absent = query.absent.filter((name) => !elsewhere.some((one) => one.name === name));
  return { names: [...names, ...elsewhere], others, absent };
}

function evenly({ passage }: Query): Float32Array {
  return new Float32Array(passage.entities.length);
}

async function asCloze(model: ReaderModel, { passage, lexicon }: Query, signal?: AbortSignal): Promise<Float32Array> {
  const { value } = await score(model, { passages: [passage], lexicon }, { signal }).next();
  return value[0].logProbabilities;
}

/** The mean of the chances that the answer starts and that it ends in one of a sentence's mentions. */
function pointedAt({ readings, shares }: Finding, { document, mentions }: Evidence): number {
  let sum = 0;
  readings.forEach(({ passage, tokens, starts, ends }, at) => {
    if (passage.document.index !== document) return;
    for (const mention of mentions) {
      const [start, end] = [mention.start - passage.start, mention.end - passage.start];
      if (start < 0 || mention.end > passage.end) continue;
      for (let token = tokens.ends.findIndex((one) => one > start); tokens.starts[token] < end; token++) {
        sum += (shares[at] * (Math.exp(starts[token]) + Math.exp(ends[token]))) / 2;
      }
    }
  });
  return sum;
}

function isName({ mentions: [span] }: Found, names: readonly RankedName[]): boolean {
  const { document, text, start: offset } = span.reading.passage;
  const [start, end] = [offset + span.start, offset + span.end];
  const fits = (name: Span): boolean =>
    name.start < end &&
    end <= name.end &&
    BEFORE_A_NAME.test(writtenOut(text.slice(span.start, Math.max(start, name.start) - offset)));
  return names.some(({ sentences }) =>
    sentences.some((one) => one.document === document.index && one.mentions.some(fits)),
  );
}

/** Entities that only passages unrelated to the question mention. They are not absent, and they have no chance. */
async function mentionedIn(
  text: PreparedText,
  entities: readonly GivenEntity[],
  signal?: AbortSignal,
): Promise<RankedName[]> {
  const found: RankedName[] = [];
  for (const entity of entities) {
    if (isOverdue()) await giveTurn();
    throwIfAborted(signal);
    const excerpt = Excerpt.inProse(
      text.search([entity].flat().join(" "), PASSAGES_SOUGHT).map(({ passage }) => passage),
    );
    const named = await findNames(excerpt.text, [entity], signal);
    if (Object.keys(named.names).length === 0) continue;
    const query = queryOfText(named, ONLY_A_BLANK);
    found.push({ ...rankNames(query, excerpt, { logProbabilities: evenly(query) }, {})[0], probability: 0 });
  }
  return found;
}
