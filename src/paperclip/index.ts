import type { AdapterConfigSchema, AdapterModel, ServerAdapterModule } from '@paperclipai/adapter-utils';
import { testEnvironment } from './check.ts';
import { CONFIGURATION_DOC, configFields, optionsOf } from './config-form.ts';
import { execute } from './execute.ts';
import { asPaperclip, belayCommands } from './host.ts';
import { statusesOf } from './provider.ts';
import { sessionCodec } from './session.ts';

export function createServerAdapter(): ServerAdapterModule {
  return {
    // Paperclip opens its sandboxes only to its built-in types, and lets an external adapter take the place of one.
    type: process.env.BELAY_PAPERCLIP_TYPE || 'belay',
    execute,
    testEnvironment,
    sessionCodec,
    getConfigSchema,
    listModels: () => listModels(false),
    refreshModels: () => listModels(true),
    getRuntimeCommandSpec: () => ({ command: belayCommands()[0].at(-1) ?? 'belay', installCommand: null }),
    agentConfigurationDoc: CONFIGURATION_DOC,
    supportsLocalAgentJwt: true,
    supportsInstructionsBundle: true,
    runtimeToolDelivery: 'environment',
  };
}

/** Without a host the form still opens, with no suggestions, and its Test button says what is wrong. */
async function getConfigSchema(): Promise<AdapterConfigSchema> {
  const options = await asPaperclip(async (call) => ({
    provider: (await call('providers.list')).map(({ id, label }) => ({ value: id, label })),
    target: optionsOf(Object.keys((await call('settings.get')).values.targets)),
  })).catch(() => ({}));
  return { fields: configFields(options) };
}

/** Paperclip does not say for which agent it asks, so these are the models of every provider. */
function listModels(refresh: boolean): Promise<AdapterModel[]> {
  return asPaperclip(async (call) => {
    const statuses = await statusesOf(call, refresh);
    const offers = statuses.flatMap(({ label, models }) => models.map((model) => ({ ...model, provider: label })));
    return [...Map.groupBy(offers, ({ id }) => id)].map(([id, same]) => ({
      id,
      label: `${same[0]?.label} (${same.map(({ provider }) => provider).join(', ')})`,
    }));
  });
}
