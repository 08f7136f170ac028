import type { z } from 'zod';
import { parseOrExplain } from '../explain-input.ts';
import { accessApi } from './access.ts';
import { approvalsApi } from './approvals.ts';
import { changesApi } from './changes.ts';
import { connectApi } from './connect.ts';
import { desktopApi } from './desktop.ts';
import { historyApi } from './history.ts';
import { hostApi } from './host.ts';
import { leaseApi } from './lease.ts';
import { providersApi } from './providers.ts';
import { remoteApi } from './remote.ts';
import { rulesApi } from './rules.ts';
import { runsApi } from './runs.ts';
import { scriptsApi } from './scripts.ts';
import { targetsApi } from './targets.ts';
import { terminalsApi } from './terminals.ts';
import { watchApi } from './watch.ts';

export const api = {
  ...hostApi,
  ...runsApi,
  ...changesApi,
  ...scriptsApi,
  ...accessApi,
  ...approvalsApi,
  ...rulesApi,
  ...connectApi,
  ...providersApi,
  ...targetsApi,
  ...leaseApi,
  ...terminalsApi,
  ...watchApi,
  ...historyApi,
  ...remoteApi,
  ...desktopApi,
};

export type MethodName = keyof typeof api;
export type Input<M extends MethodName> = z.input<(typeof api)[M]['input']>;
export type ParsedInput<M extends MethodName> = z.output<(typeof api)[M]['input']>;
export type Output<M extends MethodName> = ReturnType<NonNullable<(typeof api)[M]['output']>>;

/** The one way in which the window, the tray, the command line and MCP talk to a host. */
export type Call = <M extends MethodName>(
  method: M,
  ...input: undefined extends Input<M> ? [] : [Input<M>]
) => Promise<Output<M>>;

export function parseInput<M extends MethodName>(method: M, input: unknown): ParsedInput<M> {
  if (!Object.hasOwn(api, method)) throw new Error(`This host has no method "${method}". Run "belay quit" and retry.`);
  return parseOrExplain(api[method].input, input ?? undefined) as ParsedInput<M>;
}
