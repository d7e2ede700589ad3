import { chrf as overlap } from "../text/overlap/chrf.js";
import type { Metric } from "./metric.js";

const { width, corpusValue, against } = overlap();
export const chrf: Metric = { width, value: corpusValue, prepare: async () => (reference) => against([reference]) };
