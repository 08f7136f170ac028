import { abilitiesOf } from '../../shared/abilities.ts';
import type { Run } from '../../shared/run.ts';
import type { Provider } from '../providers/provider.ts';

/** What is left out stays as it is, and `null` leaves the choice to the CLI. */
export interface NewChoices {
  model?: string | null;
  effort?: string | null;
  plan?: boolean;
}

export function checkChoices(choices: NewChoices, { label, capabilities }: Provider): void {
  const abilities = abilitiesOf(label, capabilities);
  for (const name of ['model', 'effort', 'plan'] as const) {
    const ability = abilities[name];
    if (choices[name] && ability.how === 'none') throw new Error(`${ability.note} Leave ${name} out.`);
  }
}

/** The CLIs resume a conversation with its last model and effort, whatever their defaults are. */
export function refuseReturnToDefault({ model, effort }: NewChoices, { options }: Run): void {
  const refusal = (what: string): Error =>
    new Error(`A conversation keeps its last ${what} until it is given another. Name one.`);
  if (model === null && options.model) throw refusal('model');
  // A new model may lack the old effort, or have none.
  if (effort === null && options.effort && !model) throw refusal('effort');
}

/** The agent takes them up with its next turn. */
export function setChoices(
  run: Run,
  { model = run.options.model, effort = run.options.effort, plan = run.options.plan }: NewChoices,
): void {
  run.options = { ...run.options, model: model ?? undefined, effort: effort ?? undefined, plan };
}
