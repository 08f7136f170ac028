import { dirname } from 'node:path';
import type { AdapterSandboxExecutionTarget } from '@paperclipai/adapter-utils/execution-target';
import type { World } from '../support/world.ts';
import { splitWorld } from '../targets/far-side.ts';
import { executeIn } from './bubblewrap-runner.ts';

/** Moves the world's CLIs into a sandbox that has Node, and cannot see the project. */
export function makeSandbox(world: World) {
  const side = splitWorld(world);
  const path = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const prefix = [...side.bubblewrap, '--tmpfs', world.project, '--setenv', 'PATH', path];
  const execute = executeIn(prefix);
  const network = { mayPass: (): boolean => true };

  /** Each heartbeat has a lease of its own, also on a sandbox that is used again. */
  const lease = (id = 'box-1', { streamed = false } = {}): AdapterSandboxExecutionTarget => ({
    ...{ kind: 'remote', transport: 'sandbox', providerKey: 'bubblewrap', environmentId: 'environment-1' },
    ...{ leaseId: crypto.randomUUID(), remoteCwd: side.onlyThere },
    sandboxLeaseAcquisition: { outcome: 'created', providerLeaseId: id },
    effectiveCapabilities: {
      ...{ reusableLeases: true, nativeSyncIn: false, nativeSyncOut: false, concurrentSyncOperations: false },
      ...{ duplexCommandStream: false, runnerWebSocketIngress: false, independentControlCommands: true },
      ...{ persistentProcessSessions: streamed, incrementalSessionOutput: streamed },
    },
    runner: { execute: (command) => (network.mayPass() ? execute(command) : Promise.reject(new Error('No route'))) },
  });
  return { ...side, prefix, network, lease };
}
