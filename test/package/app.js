// A user's program, which .ci/test-package runs as it is and in bundles.
import { ask, DynctxError, score } from "dynctx";

async function main() {
  // This needs none of the package's files.
  const { signature } = await score({ method: "chrf", references: [["It rains."]], systems: { same: ["It rains."] } });
  console.log(signature);
  try {
    const { answer } = await ask("Anna Lee baked a cake. Tom Hale washed the car.", "[X] baked a cake");
    console.log(`Answer: ${answer}`);
  } catch (error) {
    if (!(error instanceof DynctxError)) throw error;
    console.log(error.message);
  }
}

main();
