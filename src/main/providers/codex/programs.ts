import type { SessionContext } from '../provider.ts';
import { readSettings } from './config.ts';
import type { Connection } from './connection.ts';
import { HookList, hasOtherHooks } from './hook-relay.ts';

/** Whether Codex starts programs of the user's own during a turn: hooks, or `notify`. */
export async function startsPrograms(connection: Connection, { cwd, trusted }: SessionContext): Promise<boolean> {
  const [hooks, { loaded }] = await Promise.all([
    connection.read('hooks/list', { cwds: [cwd] }, HookList),
    readSettings(connection, cwd, trusted),
  ]);
  return hasOtherHooks(hooks) || loaded.notify !== undefined;
}
