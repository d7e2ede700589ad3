import { expect, test } from "vitest";
import { sentencesIn } from "../../src/seq2seq/sentences.js";

test.each([
  [["Dr. Lee paid 3.50 at www.example.com/a.b?Q=1 today."]],
  [['Press <a title="Go. Now">here</a> to {x, Go. On}.']],
  [["One\nline. "]],
  [["It rains.", "Stay in!", "Why?"]],
  [["close %d.", "open it"]],
  [["it rains .", "stay in ."]],
  [["<p><b>It rains.</b>", "<i>Stay in.</i></p>"]],
  [["It rains! 🌧️", "{name} stays in.", "%s too."]],
])("finds the sentences of %j", (sentences) => {
  expect([...sentencesIn(sentences.join(" "))].map((sentence) => sentence.trim())).toEqual(
    sentences.map((sentence) => sentence.trim()),
  );
});

test("needs no space between Japanese sentences", () => {
  expect([...sentencesIn("雨だ。「行こう。」と言った。")]).toEqual(["雨だ。", "「行こう。」と言った。"]);
});
