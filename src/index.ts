import { probe } from "./nn/probe.js";
import { type BackendReport, diagnoseBackend } from "./runtime/diagnose.js";

export { type ClozeSet, type ClozeSource, type LoadOptions, loadQuestions, type SetCounts } from "./data/cloze/load.js";
export type { ClozeRecord, QuestionRecord } from "./data/cloze/record.js";
export type { Pair, PairSource } from "./data/parallel/pairs.js";
export type { SentencePair } from "./data/parallel/sentence-pairs.js";
export type { SpanSet } from "./data/questions/load.js";
export type { SpanRecord } from "./data/questions/records.js";
export type { VectorCoverage } from "./data/vectors/vectors.js";
export { DynctxError, type ErrorCode } from "./errors.js";
export { LIMITS } from "./io/limits.js";
export * from "./metrics/index.js";
export { explanationPage } from "./reader/ask/page.js";
export type { AskOptions, AttendedSentence, Evidence, RankedName, ReadPassage, Reply } from "./reader/ask/reply.js";
export type { Comparison, MentionBand, QuestionGroup } from "./reader/cloze/analysis.js";
export type { Answer, AnswerOptions, Candidate, DetailedAnswer, Progress } from "./reader/cloze/answering.js";
export type { Baselines, Evaluation } from "./reader/cloze/evaluation.js";
export type { Familiarity } from "./reader/cloze/familiarity.js";
export { prepare } from "./reader/cloze/prepare.js";
export type { ReaderSettings } from "./reader/defaults.js";
export { loadSpanQuestions, type QuestionData, type SpanData } from "./reader/questions.js";
export { ask, type EvaluateOptions, type ExplainOptions, loadReader, type Reader } from "./reader/reader.js";
export type { Variant } from "./reader/registry.js";
export type { Place } from "./reader/search/document.js";
export { type PreparedText, prepareText, type SearchSource } from "./reader/search/prepared-text.js";
export type { DetailedSpanAnswer, SpanAnswer, SpanCandidate } from "./reader/span/answering.js";
export type { SpanComparison, SpanEvaluation, SpanScore } from "./reader/span/evaluation.js";
export { type CompareOptions, compareReaders, type SystemResult } from "./reader/table/run.js";
export {
  type EpochReport,
  type Training,
  type TrainingPlan,
  type TrainOptions,
  trainReader,
} from "./reader/train.js";
export type { DeviceChoice, DeviceOptions } from "./runtime/choose-device.js";
export type { TranslatorSettings } from "./seq2seq/defaults.js";
export type { EncodedSentence } from "./seq2seq/encoding.js";
export { attentionPicture } from "./seq2seq/picture.js";
export type { LineTranslation, SentenceTranslation, SpanReport, TranslationHypothesis } from "./seq2seq/results.js";
export {
  type TranslatorEpochReport,
  type TranslatorTraining,
  type TranslatorTrainingPlan,
  type TranslatorTrainOptions,
  trainTranslator,
} from "./seq2seq/train.js";
export { type EmbedOptions, loadTranslator, type TranslateOptions, type Translator } from "./seq2seq/translator.js";
export type { CallOptions } from "./serving/loaded-model.js";
export type { TextDocument } from "./text/documents.js";
export { type Prepared, type PrepareOptions, prepareQuestions, type TextSource } from "./text/prepare.js";
export { DivergedError, type TrainingProgress } from "./training/fit.js";
export type { BackendReport };

/** Loads and self-checks each backend. */
export async function diagnose(): Promise<BackendReport[]> {
  return [await diagnoseBackend("cpu", probe), await diagnoseBackend("cuda", probe)];
}
