import yargs, { type Argv } from "yargs";
import { hideBin } from "yargs/helpers";
import { DynctxError } from "../errors.js";
import { version } from "../runtime/version.js";
import { asFlag } from "./flags.js";
import { EXIT, note, watchOutputs } from "./output.js";
import { unmarked, withLiteralsMarked } from "./values.js";

/** Runs the command that the arguments name. A foreseen failure is one message; a bug keeps its stack. */
export async function run(name: string, addCommands: (parser: Argv) => Argv): Promise<void> {
  watchOutputs(name);
  const parser = yargs(withLiteralsMarked(hideBin(process.argv)))
    .scriptName(name)
    .version(version)
    .locale("en")
    .wrap(Math.min(process.stdout.columns || 100, 120))
    .demandCommand(1, "Name a command")
    .recommendCommands()
    .strict()
    .fail((message, error) => {
      if (!message || error instanceof DynctxError) throw error;
      throw new DynctxError("INVALID_OPTION", `${unmarked(message)}\nSee ${name} --help.`);
    });
  try {
    await addCommands(parser).parseAsync();
  } catch (error) {
    if (!(error instanceof DynctxError)) throw error;
    note(`${name}: ${error.messageWith(asFlag)}`);
    if (error.code === "ABORTED") process.exit(); // data may still be loading
    process.exitCode ??= error.code === "INVALID_OPTION" ? EXIT.usage : EXIT.failure;
  }
}
