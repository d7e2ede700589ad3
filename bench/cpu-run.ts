// Times each feature, and its peer straight afterwards, so that both meet the machine in the same state.
import { basename } from "node:path";
import { type CpuReport, type Result, type Side, summarize } from "./cpu-report.js";
import type { FeatureJob, Outline } from "./feature-job.js";
import type { Feature } from "./features/feature.js";
import type { Options } from "./options.js";
import { checkBackend } from "./ours.js";
import { buildNativeBenchmark, measurePeaks, type Peaks } from "./peak.js";
import { bestOf, hasModules, timePeer } from "./peer.js";
import { type Command, type Failure, readOutcome, script, timeProcess } from "./processes.js";
import { median, type Rate } from "./rates.js";

/** A quick command runs more often than --turns, until its runs add up to this. */
const LEAST_COMMAND_SECONDS = 0.5;

type PeerOutline = NonNullable<Outline["peer"]>;

export async function runOnCpu(options: Options, scratch: string): Promise<CpuReport> {
  const { threads, turns, timeout } = options;
  const { details, problem, precisions } = await checkBackend("cpu", timeout);
  if (problem !== undefined) throw new Error(problem);
  const features = options.features.filter(({ precision = "fp32" }) => precisions.includes(precision));
  const needsPeaks = features.some(({ precision }) => precision);
  if (needsPeaks && options.build) await buildNativeBenchmark();
  const peaks = needsPeaks ? measurePeaks(threads) : {};

  const run = new Run(options, scratch, peaks);
  const rows: Result[] = [];
  for (const feature of features) {
    rows.push(await run.measure(feature));
    console.error(summarize(rows[rows.length - 1]));
  }
  const given = [options.data, options.spans, options.pairs, options.wmt, options.text, options.vectors].flatMap(
    (path) => path ?? [],
  );
  const about = [
    `${details.name}, ${threads} threads, Node ${process.versions.node}; medians of ${turns} turns`,
    ...(features.length < options.features.length ? [`It has only ${precisions.join(" and ")}`] : []),
    ...(needsPeaks ? [describePeaks(peaks)] : []),
    ...run.notes,
    given.length > 0
      ? `Inputs: ${given.map((path) => basename(path)).join(", ")}, and generated ones`
      : "Generated inputs",
  ];
  return { device: "cpu", about, peaks, rows };
}

function describePeaks(peaks: Peaks): string {
  const rates = Object.entries(peaks).map(([precision, rate]) => `${rate / 1e9} GFLOP/s in ${precision}`);
  return rates.length > 0 ? `Peak: ${rates.join(", ")}` : "No peak: dynctx-bench is not built, which takes CMake";
}

export class Run {
  /** The peers' versions, and those that are missing. */
  readonly notes = new Set<string>();

  constructor(
    private readonly options: Options,
    private readonly scratch: string,
    private readonly peaks: Peaks,
  ) {}

  async measure({ name, precision }: Feature): Promise<Result> {
    const outline = await this.job<Outline>(name, "outline");
    if ("error" in outline) return { name, ours: { api: outline }, peer: {} };
    const { count, unit, flops } = outline;
    const timesOurs = this.options.only !== "peer";
    const peer = outline.peer && this.canRun(outline.peer) ? outline.peer : undefined;
    const api = timesOurs && outline.hasApi ? await this.job<Rate>(name, "api") : undefined;
    const peerApi = peer && (await this.peerApi(name, peer));
    const [command, peerCommand] = this.commands([timesOurs ? outline.command : undefined, peer?.command]);
    const peak = precision && this.peaks[precision];
    return {
      name,
      input: { count, unit },
      ours: { api, command },
      peer: { name: peer?.name, ...peerApi, command: peerCommand },
      shareOfPeak: flops && peak && api && "perSecond" in api ? (api.perSecond * flops) / count / peak : undefined,
    };
  }

  private canRun({ name, needs }: PeerOutline): boolean {
    const { only, python } = this.options;
    if (only === "ours") return false;
    if (!needs || hasModules(python, needs)) return true;
    this.notes.add(`No ${name}: ${python} is missing or lacks one of ${needs.join(", ")}; see --python`);
    return false;
  }

  private async peerApi(feature: string, peer: PeerOutline): Promise<Partial<Result["peer"]>> {
    if (peer.hasApi) return { api: await this.job<Rate>(feature, "peer") };
    if (peer.script) {
      const api = await readOutcome<Rate & { about: string }>(peer.script, this.options.timeout);
      if ("about" in api) this.notes.add(api.about);
      return { api };
    }
    if (!peer.reader) return {};
    const { row, data } = peer.reader;
    const { about, outcomes } = await timePeer([row], { ...this.options, data });
    if (about) this.notes.add(about);
    const layouts = outcomes.get(row) ?? [];
    const best = bestOf(layouts);
    if (!best) return { layouts, api: layouts.find((outcome) => "error" in outcome) };
    const { questionsPerSecond: perSecond, turns, peakBytes } = best;
    return { name: `${peer.name}, ${best.layout}`, layouts, api: { perSecond, turns, peakBytes } };
  }

  /** The commands take turns. */
  private commands(commands: readonly (Command | undefined)[]): Side["command"][] {
    const { threads, timeout, turns } = this.options;
    const runs = commands.map((): (number | Failure)[] => []);
    const start = performance.now();
    const isShort = (): boolean => commands.some(Boolean) && performance.now() - start < 1000 * LEAST_COMMAND_SECONDS;
    for (let turn = 0; turn < turns || isShort(); turn++) {
      for (const [at, command] of commands.entries())
        if (command) runs[at].push(timeProcess(command, threads, timeout));
    }
    return runs.map((all) => {
      const turns = all.filter((run) => typeof run === "number");
      const failure = all.find((run) => typeof run !== "number");
      return failure ?? (turns.length > 0 ? { seconds: median(turns), turns } : undefined);
    });
  }

  private job<Outcome>(feature: string, part: FeatureJob["part"]): Promise<Outcome | Failure> {
    const { seed, passages, data, spans, pairs, wmt, text, vectors, device, threads, turns, python, timeout } =
      this.options;
    const sources = { scratch: this.scratch, seed, passages, data, spans, pairs, wmt, text, vectors };
    const job: FeatureJob = { feature, part, ...sources, device, threads, turns, python };
    const command = [process.execPath, script("feature-job.js"), JSON.stringify(job)] as const;
    return readOutcome<Outcome>(command, feature === "epoch" ? 10 * timeout : timeout);
  }
}
