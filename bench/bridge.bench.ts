import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BELAY, serve, windowless } from '../test/support/belay.ts';
import { makeWorld, REPO, type World } from '../test/support/world.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';

/** From spawning an MCP server until it has answered `initialize` and then `tools/list`. */
async function untilToolsListed(world: World, args: string[]) {
  const start = performance.now();
  const server = spawn(process.execPath, args, { env: windowless(world), stdio: ['pipe', 'pipe', 'ignore'] });
  const exited = once(server, 'exit');
  const send = (message: object) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const clientInfo = { name: 'bench', version: '1' };
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
  for await (const line of createInterface({ input: server.stdout })) {
    const elapsed = performance.now() - start;
    if (JSON.parse(line).result.tools?.length > 0) {
      server.kill();
      await exited;
      return elapsed;
    }
    send({ method: 'notifications/initialized' });
    send({ id: 2, method: 'tools/list' });
  }
  throw new Error(`${args[0]} listed no tools`);
}

export default async function (): Promise<Figure[]> {
  const world = makeWorld();
  try {
    await serve(world);
    const empty = world.write(`${world.root}/empty.cjs`, '');
    const rivalScript = join(REPO, 'node_modules', 'codex-mcp-server', 'dist', 'index.js');
    const { bridge, bare, rival } = await interleavedMedians(41, {
      bridge: () => untilToolsListed(world, [BELAY, 'mcp']),
      rival: () => untilToolsListed(world, [rivalScript]),
      bare: () => timed(() => once(spawn(process.execPath, [empty], { env: world.env }), 'exit')),
    });
    const measure = 'Bridge start to `tools/list`, host up';
    return [
      { measure, beside: 'a bare start of Node', ...ratioOf(bridge, bare), target: { atMost: 1.5 } },
      { measure, beside: '`codex-mcp-server` 1.4.10', ...ratioOf(bridge, rival), target: { atMost: 0.25 } },
    ];
  } finally {
    await world.dispose();
  }
}
