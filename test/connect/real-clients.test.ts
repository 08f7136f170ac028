import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/main/mcp/connect/clients.ts';
import type { ClientId } from '../../src/shared/api/connect.ts';
import { quitOnDispose } from '../support/belay.ts';
import type { Fixture } from '../support/fixture.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { geminiFixture, writeGeminiSettings } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import { belay, run } from './programs.ts';

/** Each CLI as a person would run it for one prompt on stdin, with Belay's tools allowed. */
const HEADLESS = {
  codex: [
    'codex',
    'exec',
    '--skip-git-repo-check',
    '--config',
    'mcp_servers.belay.default_tools_approval_mode="approve"',
  ],
  'claude-code': ['claude', '--allowedTools=mcp__belay', '--print'],
  gemini: ['gemini', '--skip-trust', '--yolo'],
  opencode: ['opencode', 'run'],
} satisfies Partial<Record<ClientId, [string, ...string[]]>>;

type RealClient = keyof typeof HEADLESS;

async function useConnected(clients: RealClient[], fixtures: Fixture[]) {
  const world = useWorld();
  for (const fixture of fixtures) await fixture.install(world);
  // Run directly, Gemini CLI has to be told how to sign in.
  if (clients.includes('gemini'))
    writeGeminiSettings(world, { security: { auth: { selectedType: 'gemini-api-key' } } });
  for (const client of clients) expect(await belay(world, 'connect', client, '--yes')).toMatchObject({ code: 0 });
  // Started here, because a host that Codex starts would not get the scripted models' variables.
  const providers = fixtures.map(({ provider }) => provider);
  const host = await startTestHost(world, providers);

  /** What the first MCP client to connect calls itself, unless `running` ends before one does. */
  async function clientName(running: Promise<unknown>, revision = -1): Promise<string | undefined> {
    const next = await Promise.race([running.then(() => null), host.call('host.watch', { host: revision })]);
    return next ? ((await host.call('host.status')).clients[0] ?? clientName(running, next.host)) : undefined;
  }

  /** The scripted model calls the tool on its first turn, and replies with what it got. */
  async function callTool(client: RealClient, tool: string, input: object) {
    const [file, ...args] = HEADLESS[client];
    const running = run(world, file, args, `mcp: ${tool} ${JSON.stringify(input)}`);
    const [result, name] = await Promise.all([running, clientName(running)]);
    expect(result.code, result.stderr).toBe(0);
    expect(name).toMatch(CLIENTS[client].mcpName);
    return result.stdout;
  }
  return { world, callTool, ...host };
}

test.each([
  ['gemini', geminiFixture],
  ['opencode', opencodeFixture],
] as const)('%s calls a Belay tool after "belay connect"', async (client, fixture) => {
  const { callTool } = await useConnected([client], [fixture]);
  expect(await callTool(client, 'list_agents', {})).toContain('gap-finder');
});

test.each([
  ['codex', 'claude'],
  ['claude-code', 'codex'],
] as const)('%s delegates to %s and gets the answer', async (client, provider) => {
  // Both are connected, as they would be for a user of both, so the delegate's own settings name Belay too.
  const { world, callTool, call } = await useConnected(['codex', 'claude-code'], [codexFixture, claudeFixture]);
  const request = { provider, cwd: world.project, prompt: 'say: forty-two', waitMs: 100_000 };
  const reply = await callTool(client, 'ask_agent', request);

  expect(reply.replaceAll('\\', '')).toMatch(/"answer": ?"forty-two"/);
  expect(await call('runs.get', { id: 1 })).toMatchObject({ provider, status: 'succeeded', answer: 'forty-two' });
});

test('a host that OpenCode started works on after OpenCode has ended all its descendants', async () => {
  const world = useWorld();
  world.env.DISPLAY = '';
  installPuppet(world);
  await opencodeFixture.install(world);
  await belay(world, 'connect', 'opencode', '--yes');
  quitOnDispose(world);
  const gate = join(world.root, 'gate');
  const request = { provider: PUPPET, cwd: world.project, prompt: `until: ${gate}\nsay: outlived` };
  const { code, stderr } = await run(world, 'opencode', ['run'], `mcp: run_agent ${JSON.stringify(request)}`);
  expect(code, stderr).toBe(0);

  world.write(gate, '');
  await expect.poll(async () => (await belay(world, 'show', '1')).stdout).toMatch(/succeeded[\s\S]*\noutlived/);
});
