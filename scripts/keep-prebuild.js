// Copies a compiled addon to where the package keeps this platform's, which is how it gets into a tarball.
//   node scripts/keep-prebuild.js [cuda]
import { cpSync } from "node:fs";

const { platform, arch, argv, report } = process;
const root = argv[2] ?? ".";
const libc = platform !== "linux" ? "" : report.getReport().header.glibcVersionRuntime ? ".glibc" : ".musl";

cpSync(`${root}/build/Release/dynctx.node`, `${root}/prebuilds/${platform}-${arch}/dynctx${libc}.node`);
