import fc from "fast-check";
import { expect, test } from "vitest";
import { type GivenEntity, MarkedText, spaced, type Token } from "../../src/text/marked-text.js";
import { sentenceAround } from "../../src/text/sentences.js";
import { splitWords } from "../../src/text/words.js";

/** Each mention as it is written, with its entity's name where that differs. */
function mentions({ names }: MarkedText, text: string, tokens: readonly Token[]): string[] {
  return tokens.flatMap(({ start, end, entity }) => {
    if (entity === undefined) return [];
    const written = text.slice(start, end);
    return written === names[entity] ? written : `${written}=${names[entity] ?? "?"}`;
  });
}

function namesOf(text: string, given?: GivenEntity[]): string {
  const marked = new MarkedText(text, given);
  return marked.sentences.flatMap(({ tokens }) => mentions(marked, text, tokens)).join(", ");
}

test.each([
  ["Don't re-read well-known U.S. books.", "do n't re-read well - known u.s. books ."],
  ["(CNN)“It’s $3.5 million—or 17,500…”", '( cnn ) " it \'s $ 3.5 million -- or 17,500 ... "'],
  ["Sen. O'Neil can't, at 8:30 a.m.", "sen. o'neil ca n't , at 8:30 a.m."],
  ["`` Do n't -LRB- Zoe\u0308 's -RRB- ''", "\" do n't ( zoë 's ) \""],
  ["anti-Assad @entity1 <bos>", "anti - assad @ entity1 < bos >"],
  ["東京でコーヒーを2杯", "東 京 で コーヒー を 2 杯"],
  [
    "Node.js v3.10.2, a.b.txt, No. 7 and Al.Roe@example.com.",
    "node.js v3.10.2 , a.b.txt , no. 7 and al.roe@example.com .",
  ],
])("splits the words of %s", (text, expected) => {
  expect(spaced(splitWords(text))).toBe(expected);
});

test.each([
  [["Mr. Lee paid $3.50 at 5 p.m. on Monday.", "He left the U.S.", "The U.S. Senate met George W. Bush."]],
  [['"Why?" she asked.', '"Go home."', '"No!"', "(It was late.)", '"[We] left."', "Fine"]],
  [["A heading", "This line is long enough to have been wrapped by\nSomeone's editor."]],
  [["太郎は来た。", "「好きだ。」と彼は言った。", "なぜ？"]],
  [["Roe et al. (2019) agree.", "See Fig. 3, pp. 4-6 and Art. IV, e.g. The Hague.", "She said no.", "It is Apt. 9."]],
  [["The Min. of Works has approx. 40 staff, a Ph.D. and misc. others.", "It opened on Mar. 3.[2]", "It shut."]],
  [["Get v1.20.3-rc.1 or ASP.NET from 10.0.0.1.", "Use .NET, System.Console or a.com/?Q=1.", "Edit README.MD now."]],
  [["he left .", "she stayed.", "they met."]],
])("finds the sentences %j", (sentences) => {
  const text = sentences.join(" ").replace("heading ", "heading\n");
  expect(new MarkedText(text).sentences.map(({ start, end }) => text.slice(start, end))).toEqual(sentences);
  for (const sentence of sentences) {
    const start = text.indexOf(sentence);
    const whole = { start, end: start + sentence.length };
    expect(sentenceAround(text, { start, end: start + 1 })).toEqual(whole);
    expect(sentenceAround(text, { start: whole.end - 1, end: whole.end })).toEqual(whole);
  }
});

test("a range that crosses a sentence's end gets both sentences, and one in an endless run a bounded part", () => {
  expect(sentenceAround("One. Two.Then three. Four.", { start: 6, end: 11 })).toEqual({ start: 5, end: 20 });
  expect(sentenceAround("a".repeat(9000), { start: 5000, end: 5001 })).toEqual({ start: 4000, end: 6001 });
});

test.each([
  ["Robert Downey Jr. came. We thanked Downey.", "Robert Downey Jr., Downey=Robert Downey Jr."],
  ["He left the United States. The U.S. noticed.", "United States, U.S.=United States"],
  ["On Monday, French President Francois Hollande met Theresa May.", "French, Francois Hollande, Theresa May"],
  ["Witnesses saw it. Jacqueline is here. Mark said so.", "Jacqueline, Mark"],
  ["We saw South Africa, Africa, the Bank of Texas and Texas.", "South Africa, Africa, Bank of Texas, Texas"],
  ["We met Bill Clinton and Hillary Clinton. Then Clinton left.", "Bill Clinton, Hillary Clinton, Clinton"],
  ["Then Mr. Darcy and Mrs. Darcy met Vincent van Gogh.", "Darcy, Mrs. Darcy, Vincent van Gogh"],
  ["THE CAT AND THE HAT\nWho told us? The US and the WHO.", "US, WHO"],
  ["At Apple he ate an apple. Ask Apple. The White House is no white house.", "Apple, Apple, White House"],
  [
    "Consult Ingrid Solberg first. Hi Omar, and thanks. Thanks Bob. Nudge Mark Hill.",
    "Ingrid Solberg, Omar, Bob, Mark Hill",
  ],
  ["Architect Noor Haddad met City Councilman Tom Ash and Surveyor Ines Duarte.", "Noor Haddad, Tom Ash, Ines Duarte"],
  [
    "Grace Okoro left. Lake Tahoe froze. General Motors grew. Red Cross came.",
    "Grace Okoro, Lake Tahoe, General Motors, Red Cross",
  ],
  [
    "We met Jan de Vries and April Okoro. April paid. In April Omar left.",
    "Jan de Vries, April Okoro, April=April Okoro, Omar",
  ],
  ["On 3 May Omar left. May Omar return? June wrote in June. August was hot.", "Omar, Omar, June"],
  [
    "Present: Ines Duarte, Noor Haddad, Omar Aziz\nApologies: Mei Tanaka",
    "Ines Duarte, Noor Haddad, Omar Aziz, Mei Tanaka",
  ],
  ["The minutes were taken on the day by Omar Aziz\nMei Tanaka\tInes Duarte", "Omar Aziz, Mei Tanaka, Ines Duarte"],
  ["Cc: Leila Aziz <leila@example.com>\n\nLeila paid.", "Leila Aziz, Leila=Leila Aziz"],
  ["Omar paid, as @omar.", "Omar, omar=Omar"],
  ["Then Nurse Brown and John C. Ames saw the Justice Department.", "Brown, John C. Ames, Justice Department"],
])("finds the names in %s", (text, expected) => {
  expect(namesOf(text)).toBe(expected);
});

test("a name that wrapping has broken stays whole", () => {
  const text =
    "The minutes of the meeting were taken by Omar\nAziz, who works for the well-known World Health\nOrganization.";
  expect(new MarkedText(text).names).toEqual(["World Health Organization", "Omar Aziz"]);
});

test("marks only the entities that are given, under any of their names and in any script", () => {
  const given = [["Robert Downey Jr.", "Iron Man"], "the queen"];
  expect(namesOf("Iron Man met Alex and The Queen. Downey bowed.", given)).toBe(
    "Iron Man=Robert Downey Jr., The Queen=the queen, Downey=Robert Downey Jr.",
  );
  expect(namesOf("太郎は東京大学と東京でジョンソンに会った。", ["東京", "東京大学", "太郎", "ジョン"])).toBe(
    "太郎, 東京大学, 東京",
  );
});

test("a question takes the passage's entities, and numbers the others after them", () => {
  const marked = new MarkedText("We saw Robert Downey Jr. with Obama.");
  const question = "[X]'s friend downey met Barack Obama and Zoë";
  const tokens = marked.markQuestion(question);
  expect(spaced(tokens)).toBe("@placeholder 's friend @entity0 met @entity1 and @entity2");
  expect(mentions(marked, question, tokens)).toEqual(["downey=Robert Downey Jr.", "Barack Obama=Obama", "Zoë=?"]);
});

test("cuts a run of megabytes without a space", () => {
  expect(splitWords("a".repeat(8_000_000))).toHaveLength(80_000);
});

test("on any text, tokens lie in order, hold no white space and leave no letter out", () => {
  const pieces = [
    ..."aAé東カ .!?\"'’-&@\n\r\u0301\u200b😀1",
    "Mr.",
    "of",
    "de",
    "Jr.",
    "n't",
    "Ann",
    "US",
    "anti-",
    " ",
  ];
  const check = (text: string): void => {
    const tokens = new MarkedText(text).sentences.flatMap((sentence) => sentence.tokens);
    let end = 0;
    for (const token of [...tokens, { text: ".", start: text.length, end: text.length + 1 }]) {
      expect(token.text).toMatch(/^\S+$/);
      expect(token.start >= end && token.end > token.start).toBe(true);
      expect(text.slice(end, token.start)).not.toMatch(/[\p{L}\p{N}]/u);
      end = token.end;
    }
  };
  fc.assert(fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40, size: "max" }), check), {
    seed: 1,
    numRuns: 500,
  });
});
