import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { attachWindow, windowStandIn } from './window.ts';
import { REPO, type World } from './world.ts';

// The built command, as users and IDEs run it. Imports no test runner, so that bench can use it.

export const BELAY = join(REPO, 'out', 'main', 'belay.cjs');

/** An empty DISPLAY keeps the bridge from finding a display in an ancestor. */
export const windowless = (world: World) => ({ ...world.env, DISPLAY: '' });

export function belay(world: World, args: string[], { input = '', env = {}, prefix = [] as string[] } = {}) {
  const [file, ...words] = [...prefix, process.execPath, BELAY, ...args] as [string, ...string[]];
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { ...windowless(world), ...env }, cwd: world.project, maxBuffer: 2 ** 28 };
    const child = execFile(file, words, options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** Shell text that runs a command on a terminal of its own. */
export function onTerminal(command: string) {
  return process.platform === 'linux' ? `script -qec '${command}' /dev/null` : `script -q /dev/null ${command}`;
}

/** The same for `belay`, without Belay's marker. */
export function inTerminal(args: string) {
  return onTerminal(`env -u BELAY_PROCESS ${process.execPath} ${BELAY} ${args}`);
}

/** For a world in which a command starts the host by itself. */
export function quitOnDispose(world: World) {
  world.onDispose(() => belay(world, ['quit']));
}

/** `belay serve` in its own process, with a window attached over the socket. */
export async function serve(world: World, nodeOptions: string[] = []) {
  const child = spawn(process.execPath, [...nodeOptions, BELAY, 'serve'], {
    env: { ...windowless(world), ...windowStandIn(world) },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const kill = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return exited;
  };
  world.onDispose(() => kill('SIGTERM'));
  await Promise.race([once(child.stdout, 'data'), exited]);
  const { call, key } = await attachWindow(world);
  return { pid: child.pid as number, stdout: child.stdout, call, key, kill };
}

export async function mcpClient(world: World, { name = 'test-ide', args = [] as string[], env = {} } = {}) {
  const client = new Client({ name, version: '1.0.0' });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [BELAY, 'mcp', ...args],
    // The SDK adds USER and LOGNAME from our own environment unless they are given.
    env: { USER: 'tester', LOGNAME: 'tester', ...windowless(world), ...env },
    cwd: world.project,
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr?.on('data', (chunk) => {
    stderr += chunk;
  });
  world.onDispose(() => client.close());
  await client.connect(transport);

  /** The reply as the model reads it, with `isError` beside its fields. */
  async function tool(name: string, input: object = {}, options?: Parameters<Client['callTool']>[2]) {
    const result = await client.callTool({ name, arguments: { ...input } }, undefined, options);
    const [{ text }] = result.content as [{ text: string }];
    if (text !== JSON.stringify(result.structuredContent)) throw new Error('The text and the structure differ');
    if (text.length >= 40_000) throw new Error(`The reply has ${text.length} characters`);
    return { ...JSON.parse(text), isError: result.isError };
  }
  return { client, tool, stderr: () => stderr };
}

/** The pid that a puppet step wrote, or 0 if it has not yet. */
export function pidIn(path: string) {
  return existsSync(path) ? Number(readFileSync(path, 'utf8')) : 0;
}
