// The results on a CPU, and their table.
import type { Peaks } from "./peak.js";
import type { PeerOutcome } from "./peer.js";
import type { Failure } from "./processes.js";
import type { Rate } from "./rates.js";
import { type Column, formatTable, whole } from "./table.js";

interface Duration {
  /** The median of `turns`. */
  readonly seconds: number;
  readonly turns: readonly number[];
}

export interface Side {
  readonly api?: Rate | Failure;
  readonly command?: Duration | Failure;
}

export interface Result {
  readonly name: string;
  readonly input?: { readonly count: number; readonly unit: string };
  readonly ours: Side;
  readonly peer: Side & { readonly name?: string; readonly layouts?: readonly PeerOutcome[] };
  /** The API's, from 0 to 1. */
  readonly shareOfPeak?: number;
}

export interface CpuReport {
  readonly device: "cpu";
  /** The hardware, the peers' versions, the inputs, and whatever was left out. */
  readonly about: readonly string[];
  readonly peaks: Peaks;
  readonly rows: readonly Result[];
}

function errorsOf({ api, command }: Side): string[] {
  return [api, command].flatMap((outcome) => (outcome && "error" in outcome ? outcome.error : []));
}

export function hasFailed({ ours }: Result): boolean {
  return errorsOf(ours).length > 0;
}

function failuresOf({ name, ours, peer }: Result): string[] {
  return [
    ...errorsOf(ours).map((error) => `${name} failed for dynctx: ${error}`),
    ...errorsOf(peer).map((error) => `${name} failed for ${peer.name}: ${error}`),
  ];
}

const rate = ({ api }: Side): Rate | undefined => (api && "error" in api ? undefined : api);
const seconds = ({ command }: Side): number | undefined =>
  command && "seconds" in command ? command.seconds : undefined;
const figure = (value: number): string => (value >= 100 ? whole(value) : `${Number(value.toPrecision(3))}`);
const ratio = (over?: number, under?: number) => (over && under ? (over / under).toFixed(2) : undefined);

const speed = ({ api }: Side) => api && ("error" in api ? "failed" : figure(api.perSecond));
const time = ({ command }: Side) => command && ("error" in command ? "failed" : whole(1000 * command.seconds));
const memory = ({ api }: Side) => (api && "peakBytes" in api ? whole(api.peakBytes / 2 ** 20) : undefined);

const COLUMNS: readonly Column<Result>[] = [
  { title: "Row", isText: true, cell: ({ name }) => name },
  { title: "Input", isText: true, cell: ({ input }) => input && `${figure(input.count)} ${input.unit}` },
  { title: "Peer", isText: true, cell: ({ peer }) => peer.name },
  { title: "API, a second", cell: ({ ours }) => speed(ours) },
  { title: "Peer", cell: ({ peer }) => speed(peer) },
  { title: "Ratio", cell: ({ ours, peer }) => ratio(rate(ours)?.perSecond, rate(peer)?.perSecond) },
  { title: "Of peak", cell: ({ shareOfPeak }) => (shareOfPeak ? `${whole(100 * shareOfPeak)}%` : undefined) },
  { title: "MiB", cell: ({ ours }) => memory(ours) },
  { title: "Peer", cell: ({ peer }) => memory(peer) },
  { title: "CLI, ms", cell: ({ ours }) => time(ours) },
  { title: "Peer", cell: ({ peer }) => time(peer) },
  { title: "Ratio", cell: ({ ours, peer }) => ratio(seconds(peer), seconds(ours)) },
];

/** One line, for progress. */
export function summarize(result: Result): string {
  const cells = COLUMNS.slice(1).flatMap(({ title, cell }) => (cell(result) ? `${title} ${cell(result)}` : []));
  return `${result.name}: ${[...cells, ...failuresOf(result)].join("; ")}`;
}

export function formatCpuReport({ about, rows }: Pick<CpuReport, "about" | "rows">): string {
  return formatTable(COLUMNS, rows, [...about, ...rows.flatMap(failuresOf)]);
}
