// Uses the `belay` that `moveIn` has put on the world's PATH.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect } from '@playwright/test';
import type { World } from '../../test/support/world.ts';
import { callTool, settle } from '../support/window.ts';

/** On Linux the first, and on macOS the second, says that there is no display. */
export const NO_DISPLAY = { DISPLAY: '', SSH_CONNECTION: 'none' };
export const AUTO = { sandbox: 'workspace-write', approvals: 'auto' };

export function belay(world: World, display: object, ...args: string[]) {
  const child = spawn('belay', args, { env: { ...world.env, ...display }, cwd: world.project });
  const [stdout, stderr] = [child.stdout, child.stderr].map(async (stream) => (await stream.toArray()).join(''));
  return once(child, 'close').then(async ([code]) => ({ code, stdout: await stdout, stderr: await stderr }));
}

export async function jsonOf(world: World, ...args: string[]) {
  const { stdout, stderr } = await belay(world, NO_DISPLAY, ...args, '--json');
  expect(stderr).toBe('');
  return JSON.parse(stdout ?? '');
}

export async function connect(world: World, command: string, display: object = NO_DISPLAY) {
  const client = new Client({ name: 'test-ide', version: '1.0.0' });
  const env = { USER: 'tester', LOGNAME: 'tester', ...world.env, ...display };
  world.onDispose(() => client.close());
  await client.connect(new StdioClientTransport({ command, args: ['mcp'], env, cwd: world.project }));
  return client;
}

/** In a project whose access is `AUTO`, a command writes inside it with no card, and cannot write outside. */
export async function expectConfined(world: World, ide: Client, provider: string) {
  const [inside, outside] = [join(world.project, `by-${provider}`), join(world.outside, `by-${provider}`)];
  const script = world.write(join(world.project, 'both.sh'), `touch ${outside} 2>/dev/null\ntouch ${inside}\n`);
  const { id } = await callTool(ide, 'run_agent', { provider, cwd: world.project, prompt: `run: sh ${script}` });
  expect(await settle(ide, id)).toMatchObject({ status: 'succeeded', error: null });
  expect([inside, outside].filter((path) => existsSync(path))).toEqual([inside]);
}
