// A reply as one HTML page. It has no script: radio buttons and CSS choose the candidate.

import { checkArgument } from "../../options.js";
import { escaped, percent } from "../../report/markup.js";
import type { Span } from "../../text/words.js";
import { placeName } from "../search/document.js";
import type { AttendedSentence, Evidence, RankedName, ReadPassage, Reply } from "./reply.js";

const MOST_CANDIDATES = 20;
/** The characters by which a passage is listed. */
const OPENING = 200;

const STYLE = `
:root { color-scheme: light dark; --network: #2f7fd1; --match: #d9771a; --state: #2e9e6b; --line: #8884; --quiet: light-dark(#5c6370, #a6adb8) }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: 0 0 1.5rem }
h2, legend { font-size: 1.1rem; font-weight: 600; margin: 0 0 .5rem; padding: 0 }
main { display: grid; grid-template-columns: 17rem minmax(0, 1fr); gap: 2.5rem; align-items: start }
@media (max-width: 50rem) { main { grid-template-columns: minmax(0, 1fr) } }
fieldset { border: 0; margin: 0; padding: 0; min-width: 0 }
label { display: grid; grid-template-columns: auto 1fr 4.5rem; gap: .5rem; align-items: center; padding: .3rem .5rem; border-radius: .3rem; cursor: pointer }
label:hover, label:has(:checked) { background: #8882 }
section { display: none }
p, footer, th, .byway { color: var(--quiet) }
p { margin: 0 0 1rem }
footer { margin-top: 2rem; font-size: .875rem }
table { border-collapse: collapse; width: 100% }
th { text-align: left; font-size: .875rem }
th, td { padding: .5rem 1rem .5rem 0; border-bottom: 1px solid var(--line); vertical-align: top }
:is(th, td):not(:last-child) { width: 7rem; white-space: nowrap }
mark { background: #f5c84255; color: inherit; font-weight: 600 }
.share { display: block; font-variant-numeric: tabular-nums; padding-bottom: .3rem; background:
  linear-gradient(to right, var(--colour, var(--quiet)) var(--share), var(--line) 0) bottom / 100% .3rem no-repeat }
label .share { text-align: right }
.attention { --colour: var(--network) }
.match { --colour: var(--match) }
.stateShare { --colour: var(--state) }
.right { color: var(--state); font-weight: 600 }
.answer { font-size: 1.25rem; color: inherit }
.none { display: grid; grid-template-columns: 1fr 4.5rem; gap: .5rem; align-items: center; margin-bottom: .5rem; padding: .3rem .5rem .7rem; border-bottom: 1px solid var(--line) }
.none .share { text-align: right }
blockquote { margin: 0 0 1.5rem; padding-left: 1rem; border-left: 3px solid var(--line); white-space: pre-wrap }
aside { margin-top: 2rem }
aside td[dir] span { background: color-mix(in srgb, var(--network) var(--heat), transparent) }`;

const COLUMNS = { attention: "Attention", match: "Match features", stateShare: "Built the state" } as const;
type Column = keyof typeof COLUMNS;

/** A self-contained page with the question, the best 20 candidates, and the evidence for whichever is chosen. */
export function explanationPage(reply: Reply): string {
  const isReply = typeof reply?.question === "string" && Array.isArray(reply.candidates);
  checkArgument("reply", reply, isReply, "what ask or explain resolves to");
  const { question, answer, noAnswer, expected, candidates, passages, attended, mostlyUnknown, unknownShare } = reply;
  const shown = candidates.filter(({ name }, at) => at < MOST_CANDIDATES || name === expected);
  const warning = `<p role="note">The model does not know ${percent(unknownShare)} of these words.</p>`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(question)}</title>
<style>${STYLE}
${shown.map((_, at) => `main:has(#choice${at}:checked) #evidence${at}`).join(",\n")} { display: block }
</style>
<h1>${escaped(question)}</h1>
${passages || answer === null ? `<p class="answer">${answer === null ? "No answer." : `<mark dir="auto">${escaped(answer)}</mark>`}</p>` : ""}
${typeof expected === "string" ? verdict(answer, expected) : ""}
${reply.unknownLanguage ? '<p role="note">The model does not know this language.</p>' : mostlyUnknown ? warning : ""}
<main>
<fieldset><legend>${shown.length < candidates.length ? `${shown.length} of ${candidates.length} candidates` : "Candidates"}</legend>
${typeof noAnswer === "number" ? `<div class="none">No answer${bar(noAnswer)}</div>` : ""}
${shown.map((candidate, at) => choice(candidate, at, expected)).join("\n")}
</fieldset>
${shown.map((candidate, at) => (passages ? inItsText(candidate, at, passages) : section(candidate, at))).join("\n")}
</main>
${attended ? heatMap(attended) : ""}
${passages && passages.length > 1 ? passageTable(passages) : ""}
<footer>${notesOn(reply).join(" ")}</footer>
</html>
`;
}

function verdict(answer: string | null, expected: string): string {
  const right = `<bdi class="right">${escaped(expected)}</bdi>`;
  const met =
    answer === expected ? `The model is right: ${right}.` : `The model is wrong. The right answer is ${right}.`;
  return `<p role="status">${met}</p>`;
}

function notesOn({ attended, passages, candidates: [{ sentences }] }: Reply): string[] {
  if (passages)
    return [
      "A probability is the chance that the answer is exactly these words. Choose a candidate to see it in its text.",
    ];
  if (attended) return ["Attention shares 100% among all sentences. A word is darker the more of it the word has."];
  if (columnsOf(sentences).length === 0) return ["This model has no attention to show."];
  const attention = `Each kind of attention shares 100% among the chosen candidate's sentences. It shows where that part of
the model looked, and the score says what it made of them.`;
  const state = `The candidate's state is the maximum over its sentences, element by element. “Built the state” is the share
of the elements that each sentence gave, and the rest still have their first values.`;
  return columnsOf(sentences).includes("stateShare") ? [attention, state] : [attention];
}

function columnsOf([first]: readonly Evidence[]): Column[] {
  return (Object.keys(COLUMNS) as Column[]).filter((column) => typeof first[column] === "number");
}

function choice({ name, probability }: RankedName, at: number, expected: string | null): string {
  const button = `<input type="radio" name="candidate" id="choice${at}"${at === 0 ? " checked" : ""}>`;
  const label = `<bdi>${escaped(name)}</bdi>`;
  const tick = `<span class="right">${label} <span role="img" aria-label="the right answer">✓</span></span>`;
  return `<label>${button}${name === expected ? tick : label}${bar(probability)}</label>`;
}

function heatMap(sentences: readonly AttendedSentence[]): string {
  const most = sentences.flatMap(({ tokens }) => tokens).reduce((top, { attention }) => Math.max(top, attention), 1e-9);
  const rows = sentences.map((sentence) => {
    const text = wrapped(
      sentence,
      sentence.tokens,
      (html, { attention }) => `<span style="--heat: ${percent((0.7 * attention) / most)}">${html}</span>`,
    );
    return `<tr><td class="attention">${bar(sentence.attention)}</td><td dir="auto">${text}</td></tr>`;
  });
  return `<aside><h2>The whole passage</h2>
<table>
<tr><th>Attention</th><th>Sentence</th></tr>
${rows.join("\n")}
</table></aside>`;
}

function section({ name, networkScore, matchScore, byway, sentences }: RankedName, at: number): string {
  const columns = columnsOf(sentences);
  const row = (shares: Partial<Pick<Evidence, Column>>, last: string): string =>
    `<tr>${columns.map((column) => `<td class="${column}">${bar(shares[column])}</td>`).join("")}${last}</tr>`;
  const parts = Object.entries({ "the network": networkScore, "the match features": matchScore }).flatMap(
    ([part, score]) =>
      score === null ? [] : `<b>${score < 0 ? "−" : "+"}${Math.abs(score).toFixed(2)}</b> from ${part}`,
  );
  const inOrder = sentences.toSorted((a, b) => a.start - b.start);
  return `<section id="evidence${at}">
<h2>${escaped(name)}</h2>
${parts.length > 0 ? `<p>Score against the mean candidate: ${parts.join(" and ")}.</p>` : ""}
<table>
<tr>${columns.map((column) => `<th>${COLUMNS[column]}</th>`).join("")}<th>Sentence</th></tr>
${inOrder.map((sentence) => row(sentence, `<td dir="auto">${marked(sentence)}</td>`)).join("\n")}
${byway === null ? "" : row({ attention: byway }, '<td class="byway">The byway: none of these sentences</td>')}
</table>
</section>`;
}

/** Each passage that mentions a candidate, the best first. One that was not read is shown by its sentence. */
function inItsText({ name, sentences }: RankedName, at: number, passages: readonly ReadPassage[]): string {
  const byText = new Map<ReadPassage | Evidence, { place: Evidence; mentions: Span[] }>();
  for (const sentence of sentences) {
    const { document, start, end, mentions } = sentence;
    const around =
      passages.find((one) => one.document === document && one.start <= start && end <= one.end) ?? sentence;
    if (!byText.has(around)) byText.set(around, { place: sentence, mentions: [] });
    byText.get(around)?.mentions.push(...mentions);
  }
  const quotes = [...byText].map(
    ([around, { place, mentions }]) => `<p><bdi>${escaped(placeName(place))}</bdi></p>
<blockquote dir="auto">${marked({ ...around, mentions: mentions.sort((a, b) => a.start - b.start) })}</blockquote>`,
  );
  return `<section id="evidence${at}">
<h2>${escaped(name)}</h2>
${quotes.join("\n")}
</section>`;
}

function passageTable(passages: readonly ReadPassage[]): string {
  const rows = passages.map((passage) => {
    const opening = passage.text.length > OPENING ? `${[...passage.text].slice(0, OPENING).join("")}…` : passage.text;
    const place = `<bdi class="byway">${escaped(placeName(passage))}</bdi>`;
    return `<tr><td class="attention">${bar(passage.probability)}</td><td>${place}<div dir="auto">${escaped(opening)}</div></td></tr>`;
  });
  return `<aside><h2>The passages that were read</h2>
<table>
<tr><th>Has the answer</th><th>Passage</th></tr>
${rows.join("\n")}
</table></aside>`;
}

function marked(sentence: Pick<Evidence, "text" | "start" | "end" | "mentions">): string {
  return wrapped(sentence, sentence.mentions, (html) => `<mark>${html}</mark>`);
}

/** A sentence as HTML, with markup around some of its parts. */
function wrapped<Part extends Span>(
  { text, start }: Span & { readonly text: string },
  parts: readonly Part[],
  wrap: (html: string, part: Part) => string,
): string {
  let [html, done] = ["", 0];
  for (const part of parts) {
    const [from, to] = [Math.max(part.start - start, done), part.end - start];
    html += withBreaks(text.slice(done, from)) + wrap(withBreaks(text.slice(from, to)), part);
    done = to;
  }
  return html + withBreaks(text.slice(done));
}

function withBreaks(text: string): string {
  return text
    .split(/\r\n?|\n/)
    .map(escaped)
    .join("\n");
}

function bar(share?: number | null): string {
  return typeof share === "number"
    ? `<span class="share" style="--share: ${percent(share)}">${percent(share)}</span>`
    : "";
}
