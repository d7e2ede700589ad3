import { expect, test, vi } from "vitest";
import { usableCores } from "../../src/runtime/cores.js";
import { folderOf } from "../support/files.js";

vi.mock("node:os", async (original) => ({ ...(await original<object>()), availableParallelism: () => 8 }));

const legacy = (quota: number) => ({ "cpu/cpu.cfs_quota_us": `${quota}\n`, "cpu/cpu.cfs_period_us": "100000\n" });

test.each([
  ["no groups", "", {}, 8],
  ["no quota", "0::/\n", { "cpu.max": "max 100000\n" }, 8],
  ["a quota above the cores", "0::/\n", { "cpu.max": "1600000 100000\n" }, 8],
  ["two and a half cores", "0::/\n", { "cpu.max": "250000 100000\n" }, 2],
  ["half a core", "0::/\n", { "cpu.max": "50000 100000\n" }, 1],
  ["a parent's quota", "0::/pod/app\n", { "pod/cpu.max": "300000 100000\n", "pod/app/cpu.max": "max 100000\n" }, 3],
  ["version 1", "5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n0::/\n", legacy(400_000), 4],
  ["version 1 without a quota", "4:cpu,cpuacct:/\n", legacy(-1), 8],
])("counts the cores with %s", (_, groups, files, cores) => {
  const limits = Object.entries(files).map(([path, text]) => [`sys/fs/cgroup/${path}`, text]);
  const root = folderOf({ ...(groups && { "proc/self/cgroup": groups }), ...Object.fromEntries(limits) });
  expect(usableCores(root)).toBe(cores);
});
