import { statSync } from "node:fs";
import { z } from "zod";
import { ClozeSet, type ClozeSource } from "../data/cloze/load.js";
import type { Id } from "../data/cloze/record.js";
import type { SpanSet } from "../data/questions/load.js";
import { unlessAborted } from "../errors.js";
import { fileError } from "../io/files.js";
import { invalidData } from "../io/input.js";
import { probe } from "../nn/probe.js";
import { anyData, filePath, optionOf } from "../option-types.js";
import { checkOptions, checkPathToRead, only, optionError } from "../options.js";
import { chooseDevice, DEVICE_OPTIONS, type DeviceChoice, type DeviceOptions } from "../runtime/choose-device.js";
import { LoadedModel, onNewDevice } from "../serving/loaded-model.js";
import { inNamedPrecision } from "../serving/named-precision.js";
import { SharedModels } from "../serving/shared-models.js";
import { askCloze, askSpan, askText } from "./ask/ask.js";
import { ASK_OPTIONS, type AskOptions, type Reply, THRESHOLD_OPTION, type ThresholdOption } from "./ask/reply.js";
import { ANSWER_OPTIONS, type Answer, type AnswerOptions, answer, type DetailedAnswer } from "./cloze/answering.js";
import { type Evaluation, evaluate } from "./cloze/evaluation.js";
import { type Familiarity, familiarityOf } from "./cloze/familiarity.js";
import type { ModelSettings } from "./defaults.js";
import { ReaderModel } from "./model.js";
import { DATA_OPTIONS, type DataOptions, loadEither, type QuestionData } from "./questions.js";
import type { SearchSource } from "./search/prepared-text.js";
import {
  answerSpans,
  type DetailedSpanAnswer,
  familiarityOfSpans,
  type SpanAnswer,
  withDetails,
} from "./span/answering.js";
import { evaluateSpans, type SpanEvaluation } from "./span/evaluation.js";
import { PassageReader } from "./span/reading.js";
import { builtInPath, readReader, type StoredReader, writeReader } from "./stored.js";

type DataAnswerOptions = AnswerOptions & DataOptions & ThresholdOption;

export interface EvaluateOptions extends DataAnswerOptions {
  /** These readers and this one answer together, by the mean of their probabilities. */
  readonly ensemble?: readonly Reader[];
  /** A reader to compare with, question by question. */
  readonly against?: Reader;
  /** Lists the wrong answers. */
  readonly errors?: boolean;
}

export interface ExplainOptions extends DataOptions, Pick<AskOptions, "states" | "threshold"> {
  readonly id?: Id;
}

/** With `details`, an answer also has its question, the right answer and whether it is that. */
type Detailed<Details> = DataAnswerOptions & { readonly details?: Details };
/** A lone path may hold either kind of question. Its results are typed as cloze, and those of `[path]` as spans. */
type ByKind<Data, ForCloze, ForSpans> = [Data] extends [ClozeSource] ? ForCloze : ForSpans;
type AnswerTo<Data, Details> = Details extends true
  ? ByKind<Data, DetailedAnswer, DetailedSpanAnswer>
  : ByKind<Data, Answer, SpanAnswer>;

const ensemble = optionOf(
  "a list of loaded readers",
  (list) => Array.isArray(list) && list.every((one) => one instanceof Reader),
);

const against = optionOf("a loaded reader", (one) => one instanceof Reader);
const flag = z.boolean().optional();
const ANSWERING_OPTIONS = { ...ANSWER_OPTIONS, ...DATA_OPTIONS, ...THRESHOLD_OPTION };

const shared = new SharedModels<Reader>();

/** `Reader.ask` in one call, by default on the built-in model. Calls share a model, which is freed when they stop coming. */
export async function ask(
  text: SearchSource,
  question: string,
  options: AskOptions & DeviceOptions & { readonly model?: string } = {},
): Promise<Reply> {
  const { model, signal } = checkOptions({ ...ASK_OPTIONS, ...DEVICE_OPTIONS, model: filePath }, options);
  const device = only(DEVICE_OPTIONS, options);
  return shared.use(
    JSON.stringify([model === undefined ? null : versionOf(model), device]),
    () => loadReader(model, device),
    async (reader) => (await unlessAborted(reader, signal)).ask(text, question, only(ASK_OPTIONS, options)),
  );
}

/** It changes when the file is replaced or written to. */
function versionOf(path: string): string {
  try {
    const { dev, ino, size, ctimeNs } = statSync(path, { bigint: true });
    return `${dev} ${ino} ${size} ${ctimeNs}`;
  } catch (error) {
    throw fileError("read", path, error);
  }
}

/** Without a path, the built-in model. */
export async function loadReader(path: string = builtInPath(), options: DeviceOptions = {}): Promise<Reader> {
  checkPathToRead(path);
  checkOptions(DEVICE_OPTIONS, options);
  const [stored, choice] = await Promise.all([readReader(path), chooseDevice(options, "inference", probe)]);
  return Reader.open(stored, await inNamedPrecision(choice, options, stored.answeringPrecision));
}

/** A trained reader, from `loadReader` or `trainReader`. */
export class Reader extends LoadedModel {
  /** @internal */
  static open(stored: StoredReader, choice: DeviceChoice): Promise<Reader> {
    return onNewDevice(choice, async (device) => {
      const model = await ReaderModel.on(device, stored.description, false);
      await model.parameters.take(stored.weights, stored.path);
      return new Reader(model, choice, stored.answeringPrecision);
    });
  }

  private constructor(
    private readonly model: ReaderModel,
    choice: DeviceChoice,
    private readonly answeringPrecision: StoredReader["answeringPrecision"],
  ) {
    super(model.parameters, choice);
  }

  get settings(): ModelSettings {
    return this.model.description.settings;
  }

  /** One answer for each question, in order. */
  async answer<Data extends QuestionData, Details extends boolean = false>(
    data: Data,
    options: Detailed<Details> = {},
  ): Promise<AnswerTo<Data, Details>[]> {
    const answers: AnswerTo<Data, Details>[] = [];
    for await (const one of this.answers(data, options)) answers.push(one);
    return answers;
  }

  /** The same as `answer`, without holding them all in memory. */
  async *answers<Data extends QuestionData, Details extends boolean = false>(
    data: Data,
    options: Detailed<Details> = {},
  ): AsyncGenerator<AnswerTo<Data, Details>> {
    checkOptions({ ...ANSWERING_OPTIONS, details: flag }, options);
    const set = await questionsFor(data, options);
    if (set instanceof ClozeSet)
      return yield* answer(this.model, set, options) as AsyncGenerator<AnswerTo<Data, Details>>;
    for await (const batch of answerSpans([this.readerOf(set)], set, options)) {
      yield* batch.map((one) => (options.details ? withDetails(one) : one.answer) as AnswerTo<Data, Details>);
    }
  }

  /** Measures how well it answers questions whose answers are known. */
  async evaluate<Data extends QuestionData>(
    data: Data,
    options: EvaluateOptions = {},
  ): Promise<ByKind<Data, Evaluation, SpanEvaluation>> {
    checkOptions({ ...ANSWERING_OPTIONS, ensemble, against, errors: flag }, options);
    const [set, readers] = [await questionsFor(data, options), [this, ...(options.ensemble ?? [])]];
    const evaluation =
      set instanceof ClozeSet
        ? evaluate(
            readers.map(({ model }) => model),
            set,
            options,
            options.against?.model,
          )
        : evaluateSpans(
            readers.map((one) => one.readerOf(set)),
            set,
            options,
            options.against?.readerOf(set),
          );
    return evaluation as Promise<ByKind<Data, Evaluation, SpanEvaluation>>;
  }

  /** Answers a question from plain text, files or folders, and says where the answer stands. */
  async ask(text: SearchSource, question: string, options: AskOptions = {}): Promise<Reply> {
    checkOptions(ASK_OPTIONS, options);
    return askText(this.model, text, question, options);
  }

  /** The same for one prepared question: by default, the first. */
  async explain(data: QuestionData, options: ExplainOptions = {}): Promise<Reply> {
    checkOptions({ id: anyData, states: flag, ...THRESHOLD_OPTION, ...DATA_OPTIONS }, options);
    const set = await loadEither(data, options);
    if (set instanceof ClozeSet) return askCloze(this.model, set, options.id, options);
    return askSpan(this.readerOf(set).model, set, options.id, options);
  }

  /** How many of the data's words the model knows. */
  async familiarity(data: QuestionData): Promise<Familiarity> {
    const set = await loadEither(data, {});
    return set instanceof ClozeSet ? familiarityOf(this.model, set) : familiarityOfSpans(this.readerOf(set), set);
  }

  protected override async write(path: string): Promise<void> {
    const { description, parameters } = this.model;
    await writeReader(path, {
      description,
      weights: await parameters.read(),
      answeringPrecision: this.answeringPrecision,
    });
  }

  private readerOf({ name }: SpanSet): PassageReader {
    const reader = PassageReader.of(this.model);
    if (reader) return reader;
    throw invalidData(
      `${name} has questions with span answers, and a ${this.settings.variant} model only fills blanks with names. Give a span model.`,
    );
  }
}

async function questionsFor(data: QuestionData, options: DataAnswerOptions): Promise<ClozeSet | SpanSet> {
  const set = await loadEither(data, options);
  if (set instanceof ClozeSet && options.threshold !== undefined) {
    throw optionError("threshold", "a cloze question is always answered with one of its entities. Leave it out.");
  }
  return set;
}
