import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { World } from '../support/world.ts';

const MANIFEST = {
  ...{ id: 'belay.bubblewrap', apiVersion: 1, version: '1.0.0', displayName: 'Bubblewrap', author: 'Belay' },
  description: 'One sandbox in bubblewrap, for a test',
  categories: ['automation'],
  capabilities: ['environment.drivers.register'],
  entrypoints: { worker: './worker.js' },
  environmentDrivers: [
    {
      ...{ driverKey: 'bubblewrap', kind: 'sandbox_provider', displayName: 'Bubblewrap' },
      supportsReusableLeases: true,
      configSchema: { type: 'object', properties: { reuseLease: { type: 'boolean' } } },
    },
  ],
};

/** Writes a sandbox provider for the Paperclip in `installed`, whose own executes nothing, and returns its folder. */
export function writeSandboxPlugin(world: World, installed: string, prefix: string[], remoteCwd: string) {
  const folder = world.folder('plugin');
  const paperclipPlugin = { manifest: './manifest.js', worker: './worker.js' };
  const about = { name: 'paperclip-plugin-bubblewrap', version: '1.0.0', type: 'module', paperclipPlugin };
  const worker = `
    import { definePlugin, startWorkerRpcHost } from '@paperclipai/plugin-sdk';
    import { executeIn } from '${pathToFileURL(join(import.meta.dirname, 'bubblewrap-runner.ts'))}';
    const [prefix, remoteCwd] = ${JSON.stringify([prefix, remoteCwd])};
    const lease = async () => ({ providerLeaseId: 'box-1', metadata: { remoteCwd } });
    const plugin = definePlugin({
      async setup() {},
      onEnvironmentValidateConfig: async ({ config }) => ({ ok: true, normalizedConfig: config }),
      onEnvironmentProbe: async () => ({ ok: true }),
      onEnvironmentAcquireLease: lease,
      onEnvironmentResumeLease: lease,
      async onEnvironmentReleaseLease() {},
      async onEnvironmentDestroyLease() {},
      onEnvironmentRealizeWorkspace: async () => ({ cwd: remoteCwd }),
      onEnvironmentExecute: executeIn(prefix),
    });
    startWorkerRpcHost({ plugin });`;
  world.write(join(folder, 'package.json'), JSON.stringify(about));
  world.write(join(folder, 'manifest.js'), `export default ${JSON.stringify(MANIFEST)};`);
  world.write(join(folder, 'worker.js'), worker);
  symlinkSync(resolve(installed, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}
