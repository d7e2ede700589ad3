import { z } from "zod";
import { type ClozeSource, LOAD_OPTIONS, loadQuestions } from "../data/cloze/load.js";
import type { Id } from "../data/cloze/record.js";
import { packageFile } from "../io/package-files.js";
import { probe } from "../nn/probe.js";
import { anyData, filePath, optionOf } from "../option-types.js";
import { checkOptions, checkPathToRead, only } from "../options.js";
import { chooseDevice, DEVICE_OPTIONS, type DeviceChoice, type DeviceOptions } from "../runtime/choose-device.js";
import { LoadedModel, onNewDevice } from "../serving/loaded-model.js";
import { queryOfSet, queryOfText } from "./ask/query.js";
import { ASK_OPTIONS, type AskOptions, type Reply, reply } from "./ask/reply.js";
import { ANSWER_OPTIONS, type Answer, type AnswerOptions, answer, type DetailedAnswer } from "./cloze/answering.js";
import { type Evaluation, evaluate } from "./cloze/evaluation.js";
import { type Familiarity, familiarityOf } from "./cloze/familiarity.js";
import type { ModelSettings } from "./defaults.js";
import { ReaderModel } from "./model.js";
import { readReader, type StoredReader, writeReader } from "./stored.js";

export interface EvaluateOptions extends AnswerOptions {
  /** These readers and this one answer together, by the mean of their probabilities. */
  readonly ensemble?: readonly Reader[];
  /** A reader to compare with, question by question. */
  readonly against?: Reader;
  /** Lists the wrong answers. */
  readonly errors?: boolean;
}

export interface ExplainOptions extends Pick<AskOptions, "states"> {
  readonly id?: Id;
}

/** With `details`, an answer also has its question, the right answer and whether it is that. */
type Detailed<Details> = AnswerOptions & { readonly details?: Details };
type AnswerWith<Details> = Details extends true ? DetailedAnswer : Answer;

const BUILT_IN = "models/reader.safetensors";

const ensemble = optionOf(
  "a list of loaded readers",
  (list) => Array.isArray(list) && list.every((one) => one instanceof Reader),
);

const against = optionOf("a loaded reader", (one) => one instanceof Reader);
const flag = z.boolean().optional();

/** `Reader.ask` in one call, by default on the built-in model. For many questions, load a reader once. */
export async function ask(
  text: string,
  question: string,
  options: AskOptions & DeviceOptions & { readonly model?: string } = {},
): Promise<Reply> {
  const { model } = checkOptions({ ...ASK_OPTIONS, ...DEVICE_OPTIONS, model: filePath }, options);
  const reader = await loadReader(model, only(DEVICE_OPTIONS, options));
  return reader.ask(text, question, only(ASK_OPTIONS, options)).finally(() => reader.dispose());
}

/** Without a path, the built-in model. */
export async function loadReader(path: string = packageFile(BUILT_IN), options: DeviceOptions = {}): Promise<Reader> {
  checkPathToRead(path);
  checkOptions(DEVICE_OPTIONS, options);
  const [stored, choice] = await Promise.all([readReader(path), chooseDevice(options, "inference", probe)]);
  return Reader.open(stored, choice);
}

/** A trained reader, from `loadReader` or `trainReader`. */
export class Reader extends LoadedModel {
  /** @internal */
  static open(stored: StoredReader, choice: DeviceChoice): Promise<Reader> {
    return onNewDevice(choice, async (device) => {
      const model = await ReaderModel.on(device, stored.description, false);
      await model.parameters.take(stored.weights, stored.path);
      return new Reader(model, choice);
    });
  }

  private constructor(
    private readonly model: ReaderModel,
    choice: DeviceChoice,
  ) {
    super(model.parameters, choice);
  }

  get settings(): ModelSettings {
    return this.model.description.settings;
  }

  /** One answer for each question, in order. */
  async answer<Details extends boolean = false>(
    data: ClozeSource,
    options: Detailed<Details> = {},
  ): Promise<AnswerWith<Details>[]> {
    const answers: AnswerWith<Details>[] = [];
    for await (const one of this.answers(data, options)) answers.push(one);
    return answers;
  }

  /** The same as `answer`, without holding them all in memory. */
  async *answers<Details extends boolean = false>(
    data: ClozeSource,
    options: Detailed<Details> = {},
  ): AsyncGenerator<AnswerWith<Details>> {
    checkOptions({ ...ANSWER_OPTIONS, ...LOAD_OPTIONS, details: flag }, options);
    const set = await loadQuestions(data, only(LOAD_OPTIONS, options));
    yield* answer(this.model, set, options) as AsyncGenerator<AnswerWith<Details>>;
  }

  /** Measures the accuracy on questions that have answers. */
  async evaluate(data: ClozeSource, options: EvaluateOptions = {}): Promise<Evaluation> {
    checkOptions({ ...ANSWER_OPTIONS, ...LOAD_OPTIONS, ensemble, against, errors: flag }, options);
    const models = [this, ...(options.ensemble ?? [])].map(({ model }) => model);
    return evaluate(models, await loadQuestions(data, only(LOAD_OPTIONS, options)), options, options.against?.model);
  }

  /** Fills the blank of a question, written `[X]`, with a name from plain text, and says which sentences support it. */
  async ask(text: string, question: string, options: AskOptions = {}): Promise<Reply> {
    const { entities } = checkOptions(ASK_OPTIONS, options);
    return reply(this.model, queryOfText(text, question, entities), options);
  }

  /** The same for one prepared question: by default, the first. */
  async explain(data: ClozeSource, options: ExplainOptions = {}): Promise<Reply> {
    checkOptions({ id: anyData, states: flag }, options);
    return reply(this.model, queryOfSet(await loadQuestions(data), options.id), options);
  }

  /** How many of the data's words the model knows. */
  async familiarity(data: ClozeSource): Promise<Familiarity> {
    return familiarityOf(this.model, await loadQuestions(data));
  }

  protected override async write(path: string): Promise<void> {
    const { description, parameters } = this.model;
    await writeReader(path, { description, weights: await parameters.read() });
  }
}
