// Each CLI driven directly, over the protocol that Belay speaks with it and with nothing else.
import { strict as assert } from 'node:assert';
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { signal } from '../src/main/machines/process/tree.ts';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { geminiFixture } from '../test/support/fixtures/gemini.ts';
import { opencodeFixture } from '../test/support/fixtures/opencode.ts';
import type { World } from '../test/support/world.ts';

export const FIXTURES = {
  codex: codexFixture,
  claude: claudeFixture,
  gemini: geminiFixture,
  opencode: opencodeFixture,
};
export type CliName = keyof typeof FIXTURES;
export const CLI_NAMES = Object.keys(FIXTURES) as CliName[];
export const HELLO = 'say: hello';

function start(world: World, name: CliName, args: string[], env = {}) {
  const child = spawn(name, args, {
    env: { ...world.env, ...env },
    cwd: world.project,
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  const exited = once(child, 'exit');
  const messages = new EventEmitter();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = line.startsWith('{') ? JSON.parse(line) : {};
    if (message.method !== 'error') messages.emit(String(message.method ?? message.type ?? message.id), message);
  });
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const next = async (kind: string) =>
    (await Promise.race([once(messages, kind), exited.then(() => assert.fail(`${name} exited`))]))[0];
  let lastId = 0;
  async function request(method: string, params: object) {
    send({ jsonrpc: '2.0', id: ++lastId, method, params });
    const { result, error } = await next(String(lastId));
    return result ?? assert.fail(`${name} refused ${method}: ${JSON.stringify(error)}`);
  }
  async function end() {
    signal(-(child.pid as number), 'SIGKILL');
    await exited;
  }
  return { pid: child.pid as number, send, next, request, end };
}

async function openAcp(world: World, cli: ReturnType<typeof start>) {
  await cli.request('initialize', { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await cli.request('session/new', { cwd: world.project, mcpServers: [] });
  async function turn() {
    const { stopReason } = await cli.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: HELLO }] });
    assert.equal(stopReason, 'end_turn');
  }
  return { ...cli, turn };
}

const OPENERS = {
  async codex(world: World) {
    const cli = start(world, 'codex', ['app-server']);
    await cli.request('initialize', { clientInfo: { name: 'bare', title: 'Bare', version: '1' } });
    cli.send({ method: 'initialized' });
    const { thread } = await cli.request('thread/start', { cwd: world.project, sandbox: 'read-only' });
    async function turn() {
      const [{ params }] = await Promise.all([
        cli.next('turn/completed'),
        cli.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text: HELLO }] }),
      ]);
      assert.equal(params.turn.status, 'completed');
    }
    return { ...cli, turn };
  },
  async claude(world: World) {
    const streams = ['--input-format', 'stream-json', '--output-format', 'stream-json'];
    const cli = start(world, 'claude', ['-p', '--verbose', ...streams]);
    async function turn() {
      cli.send({ type: 'user', message: { role: 'user', content: HELLO } });
      assert.equal((await cli.next('result')).result, 'hello');
    }
    return { ...cli, turn };
  },
  // Belay also spares it the second start of itself.
  gemini: (world: World) => openAcp(world, start(world, 'gemini', ['--acp'], { GEMINI_CLI_NO_RELAUNCH: 'true' })),
  opencode: (world: World) => openAcp(world, start(world, 'opencode', ['acp'])),
};

/** A conversation in the world's project. */
export async function openBareCli(world: World, name: CliName) {
  const { pid, turn, end } = await OPENERS[name](world);
  return { pid, turn, end };
}

/** From the start of the process to its first answer. */
export async function coldStart(world: World, name: CliName) {
  const start = performance.now();
  const cli = await openBareCli(world, name);
  await cli.turn();
  const elapsed = performance.now() - start;
  await cli.end();
  return elapsed;
}
