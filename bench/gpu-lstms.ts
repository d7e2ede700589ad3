// Times the LSTM op in each family of kernels that the card has, at the sizes that all of them serve.
import { readJsonLines } from "./processes.js";
import type { DeviceName } from "./rows.js";
import { type Column, formatTable } from "./table.js";

const CASES = "^lstm.* d=(64|128) ";

export interface LstmTimings {
  readonly kernels: string;
  /** By case. Each was checked against float64 first. */
  readonly secondsAStep: Readonly<Record<string, number>>;
  readonly error?: string;
}

interface LstmOptions {
  readonly device: DeviceName;
  readonly nativeBench: string;
  readonly timeout: number;
}

export async function timeLstms(families: readonly string[], options: LstmOptions): Promise<LstmTimings[]> {
  const timings: LstmTimings[] = [];
  for (const kernels of families) {
    const secondsAStep: Record<string, number> = {};
    const selection = ["--backend", options.device, "--precision", "bf16", "--kernels", kernels, "--filter", CASES];
    const error = await readJsonLines<{ name: string; seconds: number; steps: number }>(
      [options.nativeBench, ...selection, "--json"],
      options.timeout,
      ({ name, seconds, steps }) => {
        secondsAStep[name] = seconds / steps;
      },
    );
    timings.push({ kernels, secondsAStep, error });
  }
  return timings;
}

export function formatLstms(timings: readonly LstmTimings[]): string {
  const microseconds = (seconds?: number) => (seconds === undefined ? "failed" : (1e6 * seconds).toFixed(2));
  const columns: Column<string>[] = [
    { title: "µs a step, in bf16", isText: true, cell: (name) => name },
    ...timings.map(({ kernels, secondsAStep }) => ({
      title: kernels,
      cell: (name: string) => microseconds(secondsAStep[name]),
    })),
  ];
  const names = new Set(timings.flatMap(({ secondsAStep }) => Object.keys(secondsAStep)));
  const failures = timings.flatMap(({ kernels, error }) => (error ? `The ${kernels} LSTM failed: ${error}` : []));
  return formatTable(columns, [...names], failures);
}
