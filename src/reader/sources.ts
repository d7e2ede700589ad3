import type { ClozeSource } from "../data/cloze/load.js";
import type { SpanSource } from "../data/questions/load.js";
import { isPaths, taskOf } from "../data/questions/task.js";
import { option } from "../errors.js";
import { optionError } from "../options.js";
import type { Sources } from "./course.js";

type Told = ({ readonly task: "cloze" } & Sources<ClozeSource>) | ({ readonly task: "span" } & Sources<SpanSource>);

/** Tells from their starts which kind of question the data of a run holds. A list of one path is that path. */
export async function sourcesOf(data: Sources<ClozeSource | SpanSource>): Promise<Told> {
  const [train, valid] = [data.train, data.valid].map((given) =>
    isPaths(given) && given.length === 1 ? given[0] : given,
  );
  const task = await taskOf(train);
  // The span loader says best what is wrong with validation data that is of neither kind.
  if (task === "cloze" && valid !== undefined && (await taskOf(valid)) === "span") {
    throw optionError("valid", `it has span answers, and ${option("train")} does not. Give both of one kind.`);
  }
  if (task === "cloze" && (isPaths(train) || isPaths(valid))) {
    const remedy = "Only those with span answers can come from several. Join the files, or keep one.";
    throw optionError(isPaths(train) ? "train" : "valid", `cloze questions come from one file. ${remedy}`);
  }
  return { ...data, task, train, valid } as Told;
}
