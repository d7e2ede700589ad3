import yargs, { type Argv } from "yargs";
import { hideBin } from "yargs/helpers";
import { DynctxError } from "../errors.js";
import { version } from "../runtime/version.js";
import { argumentProblem, type OptionTypes, withHelpAsOption, withoutIdleDashes } from "./arguments.js";
import { asFlag, PARSING } from "./options.js";
import { EXIT, note, watchOutputs } from "./output.js";

export { EXIT };

/** Runs the command that the arguments name. A foreseen failure is one message; a bug keeps its stack. */
export async function run(name: string, addCommands: (parser: Argv) => Argv): Promise<void> {
  watchOutputs(name);
  const words = withoutIdleDashes(withHelpAsOption(hideBin(process.argv)));
  const parser = yargs(words)
    .scriptName(name)
    .help(words.includes("--help")) // or yargs would take a last argument "help" for it
    .version(version)
    .locale("en")
    .wrap(Math.min(process.stdout.columns || 100, 120))
    .parserConfiguration(PARSING)
    .demandCommand(1, "Name a command")
    .recommendCommands()
    .strict()
    .check((args, types) => argumentProblem(words, `${args._[0]}`, types as unknown as OptionTypes) ?? true)
    .fail((message, error) => {
      if (!message || error instanceof DynctxError) throw error;
      throw new DynctxError("INVALID_OPTION", `${message}\nSee ${name} --help.`);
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
