// Finds names by their capitals. The hard case is a sentence's first word, which has one anyway.

import {
  BEFORE_A_DATE,
  FIRST_NAMES,
  FUNCTION_WORDS,
  isDictionaryWord,
  isFrequentWord,
  LEADS,
  MONTH_NAMES,
  NAME_OPENERS,
  NEVER_NAMES,
  NUMBERING_ABBREVIATIONS,
  PARTICLES,
  PLACE_PREFIXES,
  ROLES,
  SURNAMES,
  TITLES,
} from "./english.js";
import { isCapitalised, type Word } from "./words.js";

/** A sentence's words from `from` to before `to`. */
export interface Run {
  readonly from: number;
  readonly to: number;
}

/** More capitals in a row are a heading. */
export const MOST_WORDS = 8;
const OPENERS = new Set(['"', "'", ":", "(", ")", "--", "...", "!", "?", ".", "[", "•", "*"]);
const AFTER_A_PERSON =
  /^(is|was|has|had|did|lives|works|loves|likes|said|says|told|went|met|gave|took|saw|came|ran|left|got|and|'s|\w{3,}ed)$/;
/** What people do and months do not. */
const AFTER_NO_MONTH = /^(said|says|told|wrote|writes|asked|asks|met|thinks|thought|lives|works|loves|likes|replied)$/;
/** A word that touches one of these is part of a handle or a path, whose lower case says nothing. */
const JOINERS = new Set("@#/\\_=~");

export class NameFinder {
  /** For each word, how often it has a capital inside a sentence, less how often it has none. */
  private readonly capitals = new Map<string, number>();
  private readonly firstUses = new Map<string, Word>();
  /** The words after "Mr.", before which "Mrs." tells two people apart. */
  private readonly husbands = new Set<string>();

  /** The months that the text has as someone's first name. */
  private readonly namesakes = new Set<string>();

  /** Learns how the text writes each word. It takes every sentence before any is searched. */
  learn(words: readonly Word[]): void {
    words.forEach((word, at) => {
      const { key, shape } = word;
      if (shape === "capital" && !this.firstUses.has(key)) this.firstUses.set(key, word);
      const vote = voteOf(words, at);
      if (vote !== 0) this.capitals.set(key, (this.capitals.get(key) ?? 0) + vote);
      if (at > 0 && words[at - 1].key === "mr") this.husbands.add(key);
      if (MONTH_NAMES.has(key) && mayBePerson(words, at) && extend(words, at + 1) > at + 1) this.namesakes.add(key);
    });
  }

  find(words: readonly Word[]): Run[] {
    const runs: Run[] = [];
    for (let from = 0; from < words.length; from++) {
      if (!this.starts(words, from)) continue;
      let to = from + 1;
      for (let next = extend(words, to); next > to; next = extend(words, to)) {
        if (words[to].gap === "line" && isWholeAtLineEnd(words, from, to)) break;
        to = next;
      }
      const isLetter = to === from + 1 && words[from].key.length === 1;
      if (to - from <= MOST_WORDS && !isLetter) runs.push({ from, to });
      from = to - 1;
    }
    return runs;
  }

  private starts(words: readonly Word[], at: number): boolean {
    const [word, next] = [words[at], words[at + 1]];
    if (!isCapitalised(word)) return PARTICLES.has(word.key) && next?.text === "-" && isCapitalised(words[at + 2]);
    if (word.key === "mrs") return this.husbands.has(next?.key);
    if (MONTH_NAMES.has(word.key)) {
      const isKnown = this.namesakes.has(word.key) || word.text === "jan" || AFTER_NO_MONTH.test(next?.text);
      return mayBePerson(words, at) && (isKnown || extend(words, at + 1) > at + 1);
    }
    if (NEVER_NAMES.has(word.key) || isNumbering(word) || isOffice(words, at)) return false;
    if (word.shape === "upper") return !isShouted(words, at);
    if (FUNCTION_WORDS.has(word.text)) return false;
    if (opens(words, at)) return this.opensWithName(word, next);
    // Alone, a word that the text mostly writes in lower case is no name, as in "Father of the Year".
    return (this.capitals.get(word.key) ?? 0) >= 0 || !isFrequentWord(word.key) || extend(words, at + 1) > at + 1;
  }

  private opensWithName({ key }: Word, next: Word | undefined): boolean {
    const votes = this.capitals.get(key) ?? 0;
    if (LEADS.has(key) && votes <= 0) return false;
    if (votes !== 0) return votes > 0;
    if (!isDictionaryWord(key)) return !/\w{4}(ing|ly)$|-/.test(key) || isCapitalised(next);
    const mayLead = FIRST_NAMES.has(key) || NAME_OPENERS.has(key) || PLACE_PREFIXES.has(key);
    if (!next || (/(ing|\w{3}ly|ed|[^s]s)$/.test(key) && !mayLead)) return false;
    if (next.shape !== "capital") return AFTER_A_PERSON.test(next.text);
    // Before a first name, any other ordinary word is a verb, a greeting or a job: "Consult Tamsin Holloway".
    if (!mayLead && (isPersonal(next) || ROLES.has(next.key))) return false;
    // A name comes in full first: "Mark Twain" may be one, but not "Fetch Twain" after it.
    return (this.firstUses.get(next.key) ?? next) === next && !TITLES.has(next.key) && !NEVER_NAMES.has(next.key);
  }
}

/** 1 for a capital that the word need not have had, and -1 for none. */
function voteOf(words: readonly Word[], at: number): number {
  const [before, word, next] = [words[at - 1], words[at], words[at + 1]];
  if (word.shape === "capital")
    return Number(!opens(words, at) || (next?.shape === "capital" && isPersonal(word) && isPersonal(next)));
  if (word.shape !== "lower") return 0;
  const isJoined =
    (before?.end === word.start && JOINERS.has(before.text)) || (next?.start === word.end && JOINERS.has(next.text));
  return isJoined ? 0 : -1;
}

/** Whether it could be a person's first name. */
function isPersonal(word: Word | undefined): boolean {
  if (word?.shape !== "capital") return false;
  return FIRST_NAMES.has(word.key) || MONTH_NAMES.has(word.key) || !isDictionaryWord(word.key);
}

/** Of a month: "April Jones", but not "in April Jones left", "3 April" or "May Jones come?" */
function mayBePerson(words: readonly Word[], at: number): boolean {
  const [before, word, next] = [words[at - 1], words[at], words[at + 1]];
  if (word.shape !== "capital" || word.text !== word.key) return false;
  if (BEFORE_A_DATE.has(before?.key) || [before, next].some((near) => /^[\d-]/.test(near?.text ?? ""))) return false;
  if (before?.key === "of" && /^(\d|end$|start$|middle$|month$|as$)/.test(words[at - 2]?.key ?? "")) return false;
  if (before?.key === "the" || [words[at - 2], words[at + 2]].some(isOtherMonth)) return false;
  return !(word.key === "may" && opens(words, at) && words[words.length - 1].text === "?");
}

function isOtherMonth(word: Word | undefined): boolean {
  return (
    word?.shape === "capital" &&
    /^(feb|mar|apr|jun|jul|aug|sep|oct|nov|dec|march|july|\w+(uary|mber|ober))$/.test(word.key)
  );
}

function isNumbering({ key, text }: Word): boolean {
  return text !== key && key.length > 1 && NUMBERING_ABBREVIATIONS.has(key);
}

/** Wrapping may break a name anywhere, but a full one at a line's end takes no second one, and no ordinary word. */
function isWholeAtLineEnd(words: readonly Word[], from: number, to: number): boolean {
  if (to - from < 2 || !words.slice(from, to).some(isPersonal)) return false;
  return isCapitalised(words[to]) && (isDictionaryWord(words[to].key) || isCapitalised(words[to + 1]));
}

function opens(words: readonly Word[], at: number): boolean {
  return at === 0 || OPENERS.has(words[at - 1].text);
}

/** An ordinary word in a heading or stressed, where "US" and "FOX" are names. */
function isShouted(words: readonly Word[], at: number): boolean {
  const { key, text } = words[at];
  if (text !== key || !isDictionaryWord(key) || /^(us|who)$/.test(key)) return false;
  return (
    key.length > 4 || FUNCTION_WORDS.has(key) || [words[at - 1], words[at + 1]].some((word) => word?.shape === "upper")
  );
}

/** A title, or a part of one such as "Foreign Minister" or "Secretary of State". */
function isOffice(words: readonly Word[], at: number): boolean {
  const { key } = words[at];
  const [before, after] = [words[at - 1]?.key, words[at + 1]?.key];
  if (TITLES.has(key) || isRole(words, at)) return true;
  if (key === "general") return TITLES.has(before) || before === "-";
  if (before === "of") return words[at - 2]?.key === "secretary";
  const leadsTitle =
    after === "minister" || after === "secretary" || (isRole(words, at + 1) && !isCapitalised(words[at - 1]));
  return leadsTitle && isFrequentWord(key) && !FIRST_NAMES.has(key);
}

/** A job before a name. One that no list has is known by its ending, before a full name: "Surveyor Maya Lin". */
function isRole(words: readonly Word[], at: number): boolean {
  const [word, next] = [words[at], words[at + 1]];
  if (!isCapitalised(word) || next?.shape !== "capital" || next.gap === "column") return false;
  if (ROLES.has(word.key)) {
    if (isPersonal(next)) return true;
    return !isPersonal(words[at - 1]) && [SURNAMES, TITLES, ROLES].some((list) => list.has(next.key));
  }
  if (!/\w{3}([eo]r|ist|ian|ant|man|person)$/.test(word.key) || isCapitalised(words[at - 1])) return false;
  return !isPersonal(word) && !NAME_OPENERS.has(word.key) && isPersonal(next) && isPersonal(words[at + 2]);
}

/** Where a name that reaches `to` ends with one more part, or `to` if it has none. */
function extend(words: readonly Word[], to: number): number {
  const [last, word, next] = [words[to - 1], words[to], words[to + 1]];
  if (!word || word.gap === "column") return to;
  if (isCapitalised(word)) {
    // "Stephen King" and "Theresa May", but not "Saudi King Salman" or "in London May 5"
    const isLast = next?.key === "jr" || !(isCapitalised(next) || /^\d/.test(next?.text ?? ""));
    return (isLast && /^(king|prince|pope|lord|judge|march|april|may|june|august)$/.test(word.key)) ||
      continues(words, to)
      ? to + 1
      : to;
  }
  if (word.text === "-" && last.end === word.start && word.end === next?.start) {
    // "Ban Ki-moon", but not "New York-based"
    const isSyllable = next.shape === "lower" && last.key.length <= 5 && /^(un|il|moon|hye|ho|in)$/.test(next.key);
    return isSyllable || continues(words, to + 1) ? to + 2 : to;
  }
  // "Bank of America", but not "Obama of Illinois"
  const links = PARTICLES.has(word.key) || word.text === "&" || (word.key === "of" && isFrequentWord(last.key));
  if (!links) return to;
  const after = next?.text === "-" || PARTICLES.has(next?.text) ? to + 2 : to + 1;
  return continues(words, after) ? after + 1 : to;
}

function continues(words: readonly Word[], at: number): boolean {
  if (!isCapitalised(words[at])) return false;
  const { key, text } = words[at];
  if (words[at].shape === "upper" && words[at - 1].shape === "upper" && isShouted(words, at)) return false;
  return !NEVER_NAMES.has(key) && !FUNCTION_WORDS.has(text) && !isNumbering(words[at]) && !isOffice(words, at);
}
