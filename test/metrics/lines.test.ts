import { expect, test } from "vitest";
import { score } from "../../src/index.js";

test.each([
  ["Pay 1,200.50 by May 3", "Bis 3. Mai 1.200,50 zahlen", []],
  ["10\u202f000 or 25", "１００００ ou ٢٥", []],
  ["{a} sent %d <b>files</b>", "<b>%d Dateien</b> von {a}", []],
  ["<p>One<br><i>two</i></p>", "<p><i>Zwei</i><br>eins</p>", []],
  ["Take 1.5 mg", "Take 15 mg", ["numbers"]],
  ["Take 0.125 mg", "Take 0125 mg", ["numbers"]],
  ["It is -4 outside", "It is 4 outside", ["numbers"]],
  ["2 by 2", "2 by two", ["numbers"]],
  ["Hello {name}", "Bonjour {nom}", ["placeholders"]],
  ["%1$s of %2$s", "%1$s de %1$s", ["placeholders"]],
  ["<b>Save</b>", "</b>Sichern<b>", ["tags"]],
  ["<b><i>Save</i></b>", "<b><i>Sichern</b></i>", ["tags"]],
  ["See https://example.com/v2.", "Voir https://example.com/v3.", ["urls"]],
  ["Write to us@example.com", "Écrivez à nous@example.com", ["urls"]],
  ["Open {file}", " ", ["empty", "placeholders"]],
  ["", "", []],
])("%j translated as %j fails the checks %j", async (reference, line, failed) => {
  const { systems } = await score({ references: [["a", reference]], systems: { one: ["a", line] }, checks: true });
  expect(Object.entries(systems[0].checks ?? {}).filter(([, lines]) => lines.length > 0)).toEqual(
    failed.map((check) => [check, [2]]),
  );
});

test("a line may agree with any reference, and only the checks that are named fail the gate", async () => {
  const references = [
    ["two cats", "{n} dogs", "3 owls"],
    ["2 cats", "{n} hounds", "3 owls"],
  ];
  const systems = { one: ["2 cats", "n dogs", "4 owls"] };
  expect((await score({ references, systems, failOn: ["numbers", "tags"] })).failures).toEqual([
    "one differs from the reference in its numbers on 1 line (3).",
  ]);
});

test.each(["aligned", "ter"] as const)(
  "the worst lines by %s are the lowest, or those that fell most",
  async (method) => {
    const reference = ["a b c d", "e f g h", "", "i j k l", "m n o p"];
    const [old, next] = [
      ["x x x x", "e f g h", "", "i j k l", "m x x p"],
      ["a x x x", "e f x x", "", "i j k x", "m n o p"],
    ];
    const options = { method, references: [reference], systems: { old, next }, source: ["1", "2", "3", "4", "5"] };
    const [alone, compared] = [
      await score({ ...options, worst: 2 }),
      await score({ ...options, worst: 9, baseline: "old" }),
    ];
    expect(alone.systems[1].worst?.map(({ line }) => line)).toEqual([1, 2]);
    const [before, after] = compared.systems;
    expect(before.worst).toEqual([]);
    expect(after.worst).toEqual(
      [1, 3].map((at) => ({
        line: at + 1,
        score: after.lines[at],
        text: next[at],
        references: [reference[at]],
        source: `${at + 1}`,
        baseline: { score: before.lines[at], text: old[at] },
      })),
    );
  },
);
