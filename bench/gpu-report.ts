// The results on a GPU, and their tables.
import { type CpuReport, formatCpuReport, hasFailed } from "./cpu-report.js";
import { formatLstms, type LstmTimings } from "./gpu-lstms.js";
import type { Verdicts } from "./gpu-tests.js";
import { bestOf, type PeerOutcome } from "./peer.js";
import { type DeviceName, type Outcome, type Row, succeeded, type Timing } from "./rows.js";
import { type Column, formatTable, whole } from "./table.js";

export interface Comparison extends Row {
  readonly ours?: Outcome;
  readonly peer: readonly PeerOutcome[];
  readonly peerBest?: PeerOutcome & Timing;
  readonly ratio?: number;
}

export interface Report {
  readonly device: DeviceName;
  /** The hardware, the peer's version, the input, and whatever was left out. */
  readonly about: readonly string[];
  readonly tests: Verdicts;
  readonly rows: readonly Comparison[];
  /** The other models, as the CPU's table has them. */
  readonly features: Pick<CpuReport, "about" | "rows">;
  readonly lstms: readonly LstmTimings[];
}

/** A peer's failure does not count. */
export function anyFailed({ tests, rows, features, lstms }: Report): boolean {
  return (
    Object.values(tests).includes(false) ||
    rows.some(({ ours }) => ours && !succeeded(ours)) ||
    features.rows.some(hasFailed) ||
    lstms.some(({ error }) => error !== undefined)
  );
}

export function compare(row: Row, ours: Outcome | undefined, peer: readonly PeerOutcome[]): Comparison {
  const peerBest = bestOf(peer);
  const ratio = succeeded(ours) && peerBest ? ours.questionsPerSecond / peerBest.questionsPerSecond : undefined;
  return { ...row, ours, peer, peerBest, ratio };
}

const speed = (outcome?: Outcome) => outcome && (succeeded(outcome) ? whole(outcome.questionsPerSecond) : "failed");

function describeWork({ work, ours }: Comparison): string {
  if (work !== "epoch") return work === "train" ? "Training" : "Answering";
  if (!succeeded(ours)) return "An epoch";
  return `${whole(ours.questions)} questions in ${(ours.questions / ours.questionsPerSecond).toFixed(1)} s`;
}

const COLUMNS: readonly Column<Comparison>[] = [
  { title: "Questions a second", isText: true, cell: describeWork },
  { title: "Precision", isText: true, cell: ({ precision }) => precision },
  { title: "d", cell: ({ dim }) => `${dim}` },
  { title: "Batch", cell: ({ batch }) => `${batch}` },
  { title: "dynctx", cell: ({ ours }) => speed(ours) },
  { title: "PyTorch", cell: ({ peerBest, peer }) => speed(peerBest ?? peer.at(0)) },
  { title: "Its best", isText: true, cell: ({ peerBest }) => peerBest && `${peerBest.layout} ${peerBest.precision}` },
  { title: "Ratio", cell: ({ ratio }) => ratio?.toFixed(2) },
];

export function formatReport({ about, tests, rows, features, lstms }: Report): string {
  const verdicts = Object.entries(tests).map(
    ([suite, passed]) => `CUDA tests, ${suite}: ${passed ? "passed" : "FAILED"}`,
  );
  return [
    ...(lstms.length > 0 ? [formatLstms(lstms)] : []),
    ...(features.rows.length > 0 ? [formatCpuReport(features)] : []),
    formatTable(COLUMNS, rows, [...about, ...verdicts, ...rows.flatMap(failures)]),
  ]
    .map((table) => table.trimEnd())
    .join("\n\n");
}

function failures({ name, ours, peer }: Comparison): string[] {
  const failure = (side: string, outcome?: Outcome): string[] =>
    outcome && !succeeded(outcome) ? [`${name} failed for ${side}: ${outcome.error}`] : [];
  return [...failure("dynctx", ours), ...peer.flatMap((one) => failure(`PyTorch ${one.layout} ${one.precision}`, one))];
}
