import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  ClientId,
  type ClientStatus,
  type ConnectChange,
  type ConnectPreview,
  type ConnectResult,
} from '../../../shared/api/connect.ts';
import { messageOf } from '../../../shared/failure.ts';
import { dataFolderOf, launcherPath } from '../../machines/paths/home.ts';
import { findOnPath } from '../../machines/process/lookup.ts';
import { CLIENTS } from './clients.ts';
import { type Bridge, snippetFor } from './entry.ts';
import { writeLauncher } from './launcher.ts';
import { carryOut, chooseFile, type Plan, planChange } from './plan.ts';
import { userFoldersOf } from './user-folders.ts';

export interface ConnectContext {
  dataFolder: string;
  env: NodeJS.ProcessEnv;
  /** The `clientInfo.name` of each MCP client that is connected now. */
  connectedClients: () => string[];
}

export interface ConnectHandlers {
  'connect.list': () => ClientStatus[];
  'connect.snippet': () => string;
  'connect.preview': (change: ConnectChange) => ConnectPreview;
  'connect.apply': (change: ConnectChange & { fingerprint: string }) => ConnectResult;
}

function isSwitchedOff({ entry }: Plan): boolean {
  return entry?.enabled === false || entry?.disabled === true;
}

const SWITCHED_OFF = 'The entry is switched off; turn it on in the client to use Belay.';

function messageAfter({ client, action }: ConnectChange, plan: Plan): string {
  const { label, reload } = CLIENTS[client];
  const changed = plan.effect !== 'none';
  if (action === 'disconnect') return changed ? `Removed Belay from ${label}.` : `Belay is not set up in ${label}.`;
  const done = `Belay is ${changed ? '' : 'already '}set up in ${label}.`;
  if (isSwitchedOff(plan)) return `${done} ${SWITCHED_OFF}`;
  return changed ? `${done} ${reload} to load its tools.` : done;
}

/** Synchronous, so that nothing in this process comes between the check of a file and its replacement. */
export function connectHandlers({ dataFolder, env, connectedClients }: ConnectContext): ConnectHandlers {
  const folders = userFoldersOf(env, process.platform, existsSync);
  const bridge: Bridge = {
    platform: folders.platform,
    launcher: launcherPath(dataFolder),
    dataFolder,
    isDefaultFolder: resolve(dataFolder) === dataFolderOf({ ...env, BELAY_HOME: undefined }),
  };

  function fileOf(id: ClientId): string {
    return chooseFile(CLIENTS[id], CLIENTS[id].locate(folders).files);
  }

  function planOf({ client, action }: ConnectChange): Plan {
    return planChange(CLIENTS[client], bridge, fileOf(client), action);
  }

  function stateOf(client: ClientId): Pick<ClientStatus, 'state' | 'problem'> {
    try {
      const plan = planOf({ client, action: 'connect' });
      if (!plan.entry) return { state: 'absent', problem: null };
      const isCurrent = plan.effect === 'none' && existsSync(bridge.launcher);
      return { state: isCurrent ? 'registered' : 'outdated', problem: isSwitchedOff(plan) ? SWITCHED_OFF : null };
    } catch (error) {
      return { state: 'unreadable', problem: messageOf(error) };
    }
  }

  function statusOf(id: ClientId): ClientStatus {
    const { label, executable, mcpName, locate } = CLIENTS[id];
    const isOnPath = (name: string): boolean => findOnPath(name, env) !== null;
    return {
      id,
      label,
      file: fileOf(id),
      installed: existsSync(locate(folders).sign) || (executable !== undefined && isOnPath(executable)),
      ...stateOf(id),
      connected: connectedClients().some((name) => mcpName.test(name)),
    };
  }

  return {
    'connect.list': () => ClientId.options.map(statusOf),

    'connect.snippet': () => snippetFor(bridge),

    'connect.preview'(change) {
      const { label, file, effect, diff, fingerprint } = planOf(change);
      return { label, file, effect, diff, fingerprint };
    },

    'connect.apply'(change) {
      const plan = planOf(change);
      const { file, effect } = plan;
      if (plan.fingerprint !== change.fingerprint) {
        throw new Error(`${file} has changed since the preview, so Belay left it alone. Review the change again.`);
      }
      if (change.action === 'connect') writeLauncher(dataFolder);
      return { file, effect, backup: carryOut(plan), message: messageAfter(change, plan) };
    },
  };
}
