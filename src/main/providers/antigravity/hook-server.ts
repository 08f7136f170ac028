import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { type Failure, messageOf } from '../../../shared/failure.ts';
import { builtScript, RUN_AS_NODE } from '../../installation.ts';
import type { Environment } from '../../machines/process/cli.ts';

export const HOOK_NAME = 'belay';
/** A person may take days, and `agy` denies the call when its hook times out. */
const TIMEOUT_SEC = 2_000_000;

/** `allow` leaves the call to the policy of `agy`, which in this mode refuses whatever it would ask about. */
export interface Verdict {
  decision: 'auto_approve' | 'allow' | 'deny';
  reason?: string;
  overwrite?: Record<string, unknown>;
}

export interface HookServer {
  /** For `agy`, whose hooks inherit it. With it a process can put a question. */
  env: Environment;
  /** Settles if calls can no longer arrive, and would wait for ever. */
  broken?: Promise<Failure>;
  close(): void;
}

/** Its signal aborts if the hook is ended while it waits. */
export type Decide = (payload: unknown, withdrawn: AbortSignal) => Promise<Verdict>;

/** Whatever goes wrong is a denial. */
export function verdictOn(payload: Promise<unknown>, decide: Decide, withdrawn: AbortSignal): Promise<Verdict> {
  return payload
    .then((call) => decide(call, withdrawn))
    .catch((error): Verdict => ({ decision: 'deny', reason: `Belay could not judge this: ${messageOf(error)}` }));
}

/**
 * The files of a folder's `.agents`, by name. Paths travel in variables, so that none needs quoting. The Windows
 * command has no quotes at all, since `agy` skipped such hooks in silence before 1.5.8.
 */
export function hookFiles(platform: NodeJS.Platform = process.platform): Record<string, string> {
  const asNode = Object.entries(RUN_AS_NODE).map((pair) => pair.join('='));
  const config = (command: string): string => {
    const hooks = [{ type: 'command', command, timeout: TIMEOUT_SEC }];
    return JSON.stringify({ [HOOK_NAME]: { PreToolUse: [{ matcher: '*', hooks }] } });
  };
  if (platform !== 'win32') {
    return { 'hooks.json': config([...asNode, '"$BELAY_HOOK_RUNTIME" "$BELAY_HOOK_SCRIPT"'].join(' ')) };
  }
  const lines = [...asNode.map((pair) => `@set ${pair}`), '@"%BELAY_HOOK_RUNTIME%" "%BELAY_HOOK_SCRIPT%"', ''];
  return { 'hooks.json': config('.\\belay.cmd'), 'belay.cmd': lines.join('\r\n') };
}

/** Not under the data folder: a socket's path may have only about 100 bytes. */
export function hookAddress(platform: NodeJS.Platform = process.platform): string {
  const name = `belay-${randomBytes(8).toString('hex')}`;
  return platform === 'win32' ? `\\\\.\\pipe\\${name}` : join(tmpdir(), `${name}.sock`);
}

/** For an `agy` on this computer. */
export async function startHookServer(decide: Decide): Promise<HookServer> {
  const [address, token] = [hookAddress(), randomBytes(32).toString('hex')];
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== token) return void response.writeHead(403).end();
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    response.end(JSON.stringify(await verdictOn(json(request), decide, gone.signal)));
  });
  await once(server.listen(address), 'listening');
  return {
    env: {
      BELAY_HOOK_ADDRESS: address,
      BELAY_HOOK_TOKEN: token,
      BELAY_HOOK_RUNTIME: process.execPath,
      BELAY_HOOK_SCRIPT: builtScript('antigravity-hook'),
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
