import { formatCpuReport, hasFailed } from "./cpu-report.js";
import { runOnCpu } from "./cpu-run.js";
import { anyFailed, formatReport } from "./gpu-report.js";
import { runOnGpu } from "./gpu-run.js";
import { type Options, parseOptions } from "./options.js";
import { scratchFolder } from "./processes.js";

async function run(options: Options, scratch: string): Promise<{ report: object; table: string; failed: boolean }> {
  if (options.device === "cpu") {
    const report = await runOnCpu(options, scratch);
    return { report, table: formatCpuReport(report), failed: report.rows.some(hasFailed) };
  }
  const report = await runOnGpu(options, scratch);
  return { report, table: formatReport(report), failed: anyFailed(report) };
}

const options = parseOptions(process.argv.slice(2));
try {
  const { report, table, failed } = await run(options, scratchFolder());
  console.log(options.json ? JSON.stringify(report) : table);
  process.exitCode = failed ? 1 : 0;
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
