import { FUNCTION_WORDS, isDictionaryWord, isFrequentWord, NAME_SUFFIXES, PLACE_PREFIXES } from "./english.js";
import { MOST_WORDS, type Run } from "./names.js";
import { isCapitalised, type Word } from "./words.js";

export interface Mention extends Run {
  readonly entity: number;
}

/** The names so far that go on with each word. */
interface Branch {
  readonly next: Map<string, Branch>;
  entity?: number;
  /** How it starts, if only that tells it from ordinary words: "Apple", "US", "White House". */
  telling?: Word["shape"];
}

const AMBIGUOUS = -1;

/** Which entity each name stands for, whatever its case, and each short form that fits only one. */
export class Directory {
  private readonly root: Branch = { next: new Map() };
  private readonly shortForms = new Map<string, number>();
  /** The number of words in each entity's longest name. */
  private readonly lengths: number[] = [];

  /** `caseless` says that the text has no capitals to go by. */
  constructor(private readonly caseless: boolean) {}

  add(name: readonly Word[], entity: number): void {
    let branch = this.root;
    for (const { key } of name) {
      if (!branch.next.has(key)) branch.next.set(key, { next: new Map() });
      branch = branch.next.get(key) as Branch;
    }
    branch.entity ??= entity;
    const isOrdinary = name.every(({ key }) => isDictionaryWord(key));
    if (isOrdinary && isCapitalised(name[0]) && branch.telling !== "capital") branch.telling = name[0].shape;
    this.lengths[entity] = Math.max(this.lengths[entity] ?? 0, name.length);
    for (const form of [...shorten(name).map(keyOf), ...initialsOf(name)]) {
      this.shortForms.set(form, (this.shortForms.get(form) ?? entity) === entity ? entity : AMBIGUOUS);
    }
  }

  /** The entity with this name, or with one that is longer or shorter. */
  lookUp(name: readonly Word[]): number | undefined {
    const isAcronym = name.length === 1 && name[0].shape === "upper";
    const entity =
      this.exactly(name) ??
      this.shortForms.get(keyOf(name)) ??
      (isAcronym ? this.shortForms.get(name[0].key.toUpperCase()) : undefined);
    if (entity !== undefined) return entity === AMBIGUOUS ? undefined : entity;
    for (const form of shorten(name)) {
      const known = this.exactly(form);
      if (known !== undefined && this.lengths[known] === form.length) return known;
    }
    return undefined;
  }

  /** The longest name that starts at a word, or a short form typed in lower case. */
  longestAt(words: readonly Word[], from: number): Mention | undefined {
    let found: Mention | undefined;
    let branch = this.root.next.get(words[from].key);
    for (let to = from + 1; branch; branch = branch.next.get(words[to++]?.key)) {
      const { entity, telling } = branch;
      if (entity === undefined) continue;
      const { shape, key } = words[from];
      const fits = !telling || shape === telling || shape === "upper";
      // Text that is typed without capitals tells nothing either way.
      if (fits || (to > from + 1 ? !words.some(isCapitalised) : this.caseless && !FUNCTION_WORDS.has(key))) {
        found = { from, to, entity };
      }
    }
    if (found || words[from].shape !== "lower") return found;
    const entity = this.shortForms.get(words[from].key) ?? AMBIGUOUS;
    return entity === AMBIGUOUS || isDictionaryWord(words[from].key) ? undefined : { from, to: from + 1, entity };
  }

  private exactly(name: readonly Word[]): number | undefined {
    return name.reduce<Branch | undefined>((branch, { key }) => branch?.next.get(key), this.root)?.entity;
  }
}

export function keyOf(name: readonly Word[]): string {
  return name.map(({ key }) => key).join(" ");
}

/** "Robert Downey Jr." gives "Robert Downey", "Downey Jr.", "Downey" and "Robert". */
function shorten(name: readonly Word[]): (readonly Word[])[] {
  if (name.length < 2 || name.length > MOST_WORDS || !isCapitalised(name[0])) return [];
  const core = NAME_SUFFIXES.has(name[name.length - 1].key) ? name.slice(0, -1) : name;
  const forms = core === name ? [] : [core];
  const [first, last] = [core[0], core[core.length - 1]];
  if (core.length < 2 || PLACE_PREFIXES.has(first.key) || core.some(({ key }) => key === "of")) return forms;
  for (let from = 1; from < core.length; from++) {
    if (core[from].text === "-" || (core[from - 1].text === "-" && core[from - 2].shape !== "lower")) continue;
    forms.push(core.slice(from), name.slice(from));
  }
  if (core.length > 2) forms.push([first, last]);
  // "Boston Marathon" is not "Boston", nor "U.S. Senate" the "U.S."
  if (first.shape === "capital" && core[1].text !== "-" && !isFrequentWord(last.key)) forms.push([first]);
  return forms;
}

/** In upper case, which no other key is. */
function initialsOf(name: readonly Word[]): string[] {
  const initials = name.filter(isCapitalised).map(({ key }) => key[0].toUpperCase());
  return initials.length > 1 ? [initials.join("")] : [];
}
