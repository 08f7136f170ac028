import { z } from 'zod';
import type { ModelInfo } from '../../../shared/provider.ts';
import type { RunOptions } from '../../../shared/run.ts';

const EFFORTS = ['low', 'medium', 'high', 'xhigh'];

export const Models = z.object({ models: z.array(z.object({ id: z.string(), label: z.string().optional() })) });

/** A model's id may end in its effort, as in `gemini-3.1-pro-high`. */
function split(id: string): { family: string; effort?: string } {
  const effort = EFFORTS.find((each) => id.endsWith(`-${each}`));
  return effort ? { family: id.slice(0, -effort.length - 1), effort } : { family: id };
}

export function describeModels({ models }: z.infer<typeof Models>): ModelInfo[] {
  const ids = new Set(models.map(({ id }) => id));
  return models.map(({ id, label = id }) => {
    const efforts = EFFORTS.filter((effort) => ids.has(`${split(id).family}-${effort}`));
    return { id, label, efforts, isDefault: false };
  });
}

/** The run's `effort` replaces the one in the model's id, which `agy` would refuse as a conflict. */
export function chooseModel({ model, effort }: Pick<RunOptions, 'model' | 'effort'>): {
  family?: string;
  effort?: string;
  args: string[];
} {
  const named = model === undefined ? undefined : split(model);
  const chosen = { family: named?.family, effort: effort ?? named?.effort };
  if (named?.effort) return { ...chosen, args: [`--model=${named.family}-${chosen.effort}`] };
  return { ...chosen, args: [...(model ? [`--model=${model}`] : []), ...(effort ? [`--effort=${effort}`] : [])] };
}
