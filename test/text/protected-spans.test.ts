import fc from "fast-check";
import { expect, test } from "vitest";
import { findProtectedSpans } from "../../src/text/protected-spans.js";

const found = (text: string) => findProtectedSpans(text).map(({ kind, start, end }) => [kind, text.slice(start, end)]);
const dollar = (rest: string) => `$${rest}`;

test.each(
  Object.entries({
    number: ["4731", "1,234.5", "-3", "２０", "٣٤", "10\u202f000", "2.4.1"],
    placeholder: [
      "{userName}",
      "{}",
      "{0:N2}",
      "{n, number}",
      "{ $name }",
      "{{ user.name }}",
      "{{{html}}}",
      "%{n}",
    ].concat(["{x}", "{{ a }}", "HOME"].map(dollar)),
    printf: ["%s", "%1$s", "%-5.2f", "%02d", "%lld", "%(name)s", "%@", "%%", "%1"],
    tag: ["<b>", "</b>", "<br/>", "<0>", '<a href="https://example.com/?a>1" hidden>', "<x id=1 />", "<!-- 2 -->"],
    entity: ["&amp;", "&#160;", "&#xA0;"],
    url: ["https://example.com/a_(b)?c=1&d=%20#e", "www.example.org", "http://example.com/café/{id}"],
    email: ["ana.b+1@mail.example.com"],
    emoji: ["🙂", "👩🏽‍🚀", "🇯🇵", "1️⃣", "❤️"],
  }).flatMap(([kind, spans]) => spans.map((span) => [kind, span])),
)("finds the %s %s whole, and none of the sentence around it", (kind, span) => {
  for (const text of [span, `See ${span}.`, `(${span}), then`, `これは ${span}です。`]) {
    expect(found(text)).toEqual([[kind, span]]);
  }
});

test.each([
  ["50% off, 20%off and 5-6", ["50", "20", "5", "6"]],
  ["a < b and c > d, R&D; at $5", ["&D;", "5"]],
  ["{n, plural, one {# new file} other {# new files}}", []],
  ["%s%d<b>{a}</b>🙂🙂", ["%s", "%d", "<b>", "{a}", "</b>", "🙂", "🙂"]],
])("takes from %j only what is one", (text, spans) => {
  expect(found(text).map(([, span]) => span)).toEqual(spans);
});

test("spans are in order, apart and not empty in any text", () => {
  const unit = fc.constantFrom(...'<>/{}%$&;@.-"= a1s🙂', "www.", "http://");
  for (const text of fc.sample(fc.string({ unit, maxLength: 40, size: "max" }), { seed: 1, numRuns: 2000 })) {
    let last = 0;
    for (const { start, end } of findProtectedSpans(text)) {
      expect([start >= last, end > start]).toEqual([true, true]);
      last = end;
    }
  }
});
