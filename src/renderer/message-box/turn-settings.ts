import type { Abilities } from '../../shared/provider.ts';
import { type ModelInfo, providerKey } from '../../shared/provider.ts';
import { checkProviders, useProviders } from '../stores/providers.ts';
import type { Addressee, BoxCommand } from './use-composer.ts';

/** `null` is the CLI's own default. */
export interface TurnSettings {
  model: string | null;
  effort: string | null;
  plan: boolean;
}

/** How the next turn is to work, and the way to change that. */
export interface Tuning {
  to: Addressee;
  settings: TurnSettings;
  /** Set for a run, which cannot go back to the CLI's default once a model or an effort is chosen. */
  keepsChoices?: boolean;
  /** Why plan mode cannot change just now. */
  planRefusal?: string;
  change(change: Partial<TurnSettings>): Promise<unknown>;
}

/** Why a provider cannot do something at all. */
export function inability(provider: string, name: keyof Abilities): string | undefined {
  const ability = useProviders.getState().list.find(({ id }) => id === provider)?.abilities[name];
  return ability?.how === 'none' ? (ability.note ?? 'This provider cannot do that.') : undefined;
}

/** Asked for only when needed, since the first check starts the CLI. */
export async function listModels({ provider, target }: Addressee): Promise<ModelInfo[]> {
  const known = (): ModelInfo[] | undefined => useProviders.getState().statuses[providerKey(provider, target)]?.models;
  if (!known()) await checkProviders([provider], false, target);
  return known() ?? [];
}

export function effortsOf(models: ModelInfo[], model: string | null): string[] {
  return models.find(({ id, isDefault }) => (model ? id === model : isDefault))?.efforts ?? [];
}

/** An effort that the new model lacks goes back to the default. */
export function withModel(models: ModelInfo[], model: string | null, { effort }: TurnSettings): Partial<TurnSettings> {
  return effort === null || effortsOf(models, model).includes(effort) ? { model } : { model, effort: null };
}

export function offersDefault({ keepsChoices, settings }: Tuning, what: 'model' | 'effort'): boolean {
  return !keepsChoices || settings[what] === null;
}

const DEFAULT = { name: 'default', description: 'The CLI’s own choice' };

function chosen(args: string, command: string): string | null {
  if (args === '' || /\s/.test(args)) throw new Error(`Give one name after /${command}.`);
  return args === DEFAULT.name ? null : args;
}

/** The commands that prepare the next turn. `noConversation` says why there is nothing to compact. */
export function tuningCommands(tuning: Tuning, noConversation?: string): BoxCommand[] {
  const { to, settings, planRefusal, change } = tuning;
  return [
    {
      name: 'compact',
      argumentHint: '[focus]',
      description: 'Summarise the conversation, to free context',
      refusal: noConversation ?? inability(to.provider, 'compact'),
    },
    {
      name: 'model',
      description: 'Choose the model for the next turns',
      refusal: inability(to.provider, 'model'),
      async choices() {
        const named = (await listModels(to)).map(({ id, label }) => ({ name: id, description: label }));
        // Claude Code has a model of that name.
        const isTaken = named.some(({ name }) => name === DEFAULT.name);
        return offersDefault(tuning, 'model') && !isTaken ? [...named, DEFAULT] : named;
      },
      async run(args) {
        const models = await listModels(to);
        const model = models.some(({ id }) => id === args) ? args : chosen(args, 'model');
        await change(withModel(models, model, settings));
      },
    },
    {
      name: 'effort',
      description: 'Choose how hard the model thinks',
      refusal: inability(to.provider, 'effort'),
      choices: async () => [
        ...effortsOf(await listModels(to), settings.model).map((name) => ({ name, description: '' })),
        ...(offersDefault(tuning, 'effort') ? [DEFAULT] : []),
      ],
      async run(args) {
        const [effort, known] = [chosen(args, 'effort'), effortsOf(await listModels(to), settings.model)];
        // The CLI would refuse it only with the next message, and end the run.
        if (effort && known.length > 0 && !known.includes(effort)) throw new Error(`Use one of: ${known.join(', ')}.`);
        await change({ effort });
      },
    },
    {
      name: 'plan',
      description: settings.plan ? 'Leave plan mode' : 'Propose a plan before changing anything',
      refusal: inability(to.provider, 'plan') ?? planRefusal,
      keepsArguments: true,
      run: (args) => change({ plan: args !== '' || !settings.plan }),
    },
  ];
}
