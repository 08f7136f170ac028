import { z } from 'zod';
import { ApprovalMode, Sandbox } from '../shared/access.ts';
import { byKey, checkInput } from '../shared/explain-input.ts';

/** Paperclip's form saves a field that was left empty as `""` or `null`. */
function optional<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  const blank = (value: unknown): boolean => value === null || (typeof value === 'string' && value.trim() === '');
  return z.preprocess((value) => (blank(value) ? undefined : value), schema.optional());
}

const Text = optional(z.string().trim());
const Seconds = optional(z.coerce.number().min(0));

/** An agent's `adapterConfig`. Paperclip adds keys of its own, so unknown ones pass. */
const Config = z.object({
  provider: Text,
  agent: Text,
  model: Text.transform((model) => (model === 'auto' ? undefined : model)),
  effort: Text,
  cwd: Text,
  sandbox: optional(Sandbox),
  approvals: optional(ApprovalMode),
  target: Text,
  disableSlashCommands: optional(z.boolean()),
  instructionsFilePath: Text,
  promptTemplate: Text,
  timeoutSec: Seconds,
  graceSec: Seconds,
});
export type Config = z.infer<typeof Config>;

export function readConfig(config: unknown): Config {
  const checked = checkInput(Config, config, byKey('It'));
  if ('problems' in checked) throw new Error(`Correct this agent's configuration: ${checked.problems.join('; ')}.`);
  return checked.value;
}
