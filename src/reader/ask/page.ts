// A reply as one HTML page. It has no script: radio buttons and CSS choose the candidate.

import { checkArgument } from "../../options.js";
import { escaped, percent } from "../../report/markup.js";
import type { Evidence, RankedName, Reply } from "./reply.js";

const MOST_CANDIDATES = 20;

const STYLE = `
:root { color-scheme: light dark; --network: #2f7fd1; --match: #d9771a; --line: #8884; --quiet: light-dark(#5c6370, #a6adb8) }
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
.match { --colour: var(--match) }`;

const COLUMNS = { attention: "Attention", match: "Match features" } as const;
type Column = keyof typeof COLUMNS;

/** A self-contained page with the question, the best 20 candidates, and the evidence for whichever is chosen. */
export function explanationPage(reply: Reply): string {
  const isReply = typeof reply?.question === "string" && Array.isArray(reply.candidates);
  checkArgument("reply", reply, isReply, "what ask or explain resolves to");
  const { question, candidates, mostlyUnknown, unknownShare } = reply;
  const shown = candidates.slice(0, MOST_CANDIDATES);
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
${mostlyUnknown ? warning : ""}
<main>
<fieldset><legend>${shown.length < candidates.length ? `Best ${shown.length} of ${candidates.length} candidates` : "Candidates"}</legend>
${shown.map(choice).join("\n")}
</fieldset>
${shown.map(section).join("\n")}
</main>
<footer>Each column shares 100% among the chosen candidate's sentences. It shows where that part of the model looked,
and the score says what it made of them.</footer>
</html>
`;
}

function choice({ name, probability }: RankedName, at: number): string {
  const button = `<input type="radio" name="candidate" id="choice${at}"${at === 0 ? " checked" : ""}>`;
  return `<label>${button}<bdi>${escaped(name)}</bdi>${bar(probability)}</label>`;
}

function section({ name, networkScore, matchScore, byway, sentences }: RankedName, at: number): string {
  const columns = (Object.keys(COLUMNS) as Column[]).filter((column) => sentences[0][column] !== null);
  const row = (shares: Partial<Pick<Evidence, Column>>, last: string): string =>
    `<tr>${columns.map((column) => `<td class="${column}">${bar(shares[column])}</td>`).join("")}${last}</tr>`;
  const parts = Object.entries({ "the network": networkScore, "the match features": matchScore }).flatMap(
    ([part, score]) =>
      score === null ? [] : `<b>${score < 0 ? "−" : "+"}${Math.abs(score).toFixed(2)}</b> from ${part}`,
  );
  const inOrder = sentences.toSorted((a, b) => a.start - b.start);
  return `<section id="evidence${at}">
<h2>${escaped(name)}</h2>
<p>Score against the mean candidate: ${parts.join(" and ")}.</p>
<table>
<tr>${columns.map((column) => `<th>${COLUMNS[column]}</th>`).join("")}<th>Sentence</th></tr>
${inOrder.map((sentence) => row(sentence, `<td dir="auto">${marked(sentence)}</td>`)).join("\n")}
${byway === null ? "" : row({ attention: byway }, '<td class="byway">The byway: none of these sentences</td>')}
</table>
</section>`;
}

function marked({ text, start, mentions }: Evidence): string {
  let [html, done] = ["", 0];
  for (const mention of mentions) {
    const [from, to] = [mention.start - start, mention.end - start];
    html += `${escaped(text.slice(done, from))}<mark>${escaped(text.slice(from, to))}</mark>`;
    done = to;
  }
  return html + escaped(text.slice(done));
}

function bar(share?: number | null): string {
  return typeof share === "number"
    ? `<span class="share" style="--share: ${percent(share)}">${percent(share)}</span>`
    : "";
}
