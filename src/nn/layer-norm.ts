import { z } from "zod";
import { misuse } from "../runtime/misuse.js";
import { checkColumns, checkFinite, checkSize, optionsOf, tapeOf } from "./checks.js";
import { conformed } from "./columns.js";
import { add, multiply } from "./elementwise.js";
import { WEIGHT_OPTIONS, type WeightOptions } from "./initial.js";
import { checkModel, type Parameters, within } from "./parameters.js";
import type { Variable } from "./variable.js";
import { Vector } from "./vector.js";

/** Each row less its mean, over its deviation. `epsilon` is added to the variance. */
export function layerNorm(given: Variable, epsilon = 1e-5): Variable {
  const tape = tapeOf("layerNorm", given);
  const { step } = tape;
  if (checkFinite("layerNorm", "epsilon", epsilon) < 0) throw misuse("layerNorm", "an epsilon from 0 up", epsilon);
  const input = conformed(given, tape.axisOf(given.columns));
  const out = step.scratch(input.rows, input.axis.padded);
  const [size, inverseDeviations] = [input.columns, step.scratch(input.rows, 1)];
  step.run("layerNormForward", { out, size, inverseDeviations, input: input.value, epsilon });
  return tape.result(out, input.axis, [input], (outGradient) =>
    step.run("layerNormBackward", { out, size, inverseDeviations, outGradient, ...input.claimGradient() }),
  );
}

export interface LayerNormOptions extends Pick<WeightOptions, "rateFactor"> {
  /** 1e-5 by default. */
  readonly epsilon?: number;
}

const OPTIONS = { epsilon: z.number().min(0).optional(), rateFactor: WEIGHT_OPTIONS.rateFactor };

/** `layerNorm` with a learnt gain and bias, `NAME.weight` and `NAME.bias`. */
export class LayerNorm {
  private readonly label: string;
  private readonly epsilon?: number;
  private readonly gain: Vector;
  private readonly bias: Vector;

  constructor(
    private readonly model: Parameters,
    name: string,
    private readonly size: number,
    options: LayerNormOptions = {},
  ) {
    this.label = checkModel("LayerNorm", model, name);
    const { epsilon, rateFactor } = optionsOf(this.label, OPTIONS, options);
    checkSize(this.label, "the size", size);
    this.epsilon = epsilon;
    this.gain = new Vector(model, within(name, "weight"), size, { initial: 1, rateFactor });
    this.bias = new Vector(model, within(name, "bias"), size, { rateFactor });
  }

  apply(input: Variable): Variable {
    const tape = tapeOf(this.label, input);
    this.model.checkUsable(this.label, tape);
    checkColumns(this.label, "the input", input, this.size);
    return add(multiply(layerNorm(input, this.epsilon), this.gain.on(tape)), this.bias.on(tape));
  }
}
