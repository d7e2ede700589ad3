import { type Axis, SINGLE } from "../runtime/padding.js";
import { optionsOf } from "./checks.js";
import { WEIGHT_OPTIONS, type WeightOptions } from "./initial.js";
import { checkModel, type Parameters, type Place, type Width } from "./parameters.js";
import type { Tape } from "./tape.js";
import type { Variable } from "./variable.js";

/** One learnt row, such as a bias. It starts as zeros. */
export class Vector {
  private readonly place: Place;
  private readonly label: string;

  constructor(model: Parameters, name: string, size: Width, options?: WeightOptions);
  /** @internal Several names lie side by side. */
  constructor(model: Parameters, names: string | readonly string[], size: Width | Axis, options?: WeightOptions);
  constructor(
    private readonly model: Parameters,
    name: string | readonly string[],
    size: Width | Axis,
    options: WeightOptions = {},
  ) {
    const names = [name].flat();
    this.label = checkModel("Vector", model, names[0]);
    const { initial = 0, rateFactor = 1 } = optionsOf(this.label, WEIGHT_OPTIONS, options);
    const columns = model.axisOf(this.label, size);
    const about = { rows: SINGLE, columns, shape: [columns.size], hidden: false, initial, rateFactor };
    const { range } = model.declare(names, about);
    this.place = { range, rows: SINGLE, columns: columns.times(names.length) };
  }

  on(tape: Tape): Variable {
    this.model.checkUsable(this.label, tape);
    return this.model.partOn(tape, this.place);
  }
}
