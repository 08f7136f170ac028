import { messageOf } from '../../shared/failure.ts';
import type { AgentInfo } from '../../shared/provider.ts';
import type { HandlersOf } from '../callers/handlers.ts';
import { type RoleFile, readRole, roleFiles } from './roles.ts';
import { describeProvider, type ProviderService } from './service.ts';

export function providerHandlers(providers: ProviderService, dataFolder: string): HandlersOf<'providers'> {
  return {
    'providers.list': async (_, { variables }) =>
      (await providers.listed(variables)).map((provider) => describeProvider(provider)),
    'providers.authenticate': ({ provider, method, target }) => providers.authenticate(provider, method, target),
    'providers.status': ({ provider, refresh, target }, { variables }) =>
      providers.status(provider, refresh, target, variables),
    'providers.paused': () => providers.paused(),
    async 'providers.agents'({ provider: id, target }, { variables }) {
      const roles = roleFiles(dataFolder).map((file) => ({
        name: file.name,
        ...describeRole(file),
        source: file.source,
      }));
      const lists = (id === undefined ? await providers.listed(variables) : [providers.get(id)]).map(
        async (provider) => [
          ...roles.map((role) => ({ ...role, provider: provider.id })),
          // In a list of all, one CLI that will not answer must not hide the rest.
          ...(await providers
            .agentsOf(provider, target, variables)
            .catch((error: unknown) => (id ? Promise.reject(error) : []))),
        ],
      );
      return (await Promise.all(lists)).flat();
    },
  };
}

function describeRole(file: RoleFile): Pick<AgentInfo, 'description' | 'readOnly'> {
  try {
    const { description, sandbox } = readRole(file);
    return { description, readOnly: sandbox === 'read-only' };
  } catch (error) {
    return { description: `Cannot be used. ${messageOf(error)}` };
  }
}
