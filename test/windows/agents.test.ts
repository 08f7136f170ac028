import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture, configureCodex, tinyMcpServer } from '../support/fixtures/codex.ts';
import { geminiFixture } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { useFixture } from '../support/host.ts';
import { aliveAmong, endlessCommand, inPowerShell, makeProject } from './support.ts';

const asRun = (command: string) => `run: ${command}`;

test.for([
  { fixture: codexFixture, script: asRun, name: 'Codex' },
  { fixture: claudeFixture, script: inPowerShell, name: 'Claude Code' },
  { fixture: geminiFixture, script: asRun, name: 'Gemini CLI' },
])('$name: reading, a card, a rule, Stop and History', { timeout: 300_000 }, async ({ fixture, script }) => {
  const { world, call, run, send, settle, nextApproval, decide } = await useFixture(fixture);
  const cwd = makeProject(world);

  const read = await run({
    cwd,
    keepOpen: true,
    prompt: script("Get-Content '.\\docs\\résumé 1.txt' | Select-Object -First 1"),
  });
  expect(read, read.error?.message).toMatchObject({
    status: 'idle',
    answer: expect.stringContaining('needle in a file'),
  });
  const { id } = read;

  const command = "Add-Content 'é t.txt' one";
  await call('runs.send', { id, prompt: script(command) });
  const card = await nextApproval(id);
  expect(card.request).toMatchObject({ kind: 'command', command, shell: 'powershell' });
  expect(existsSync(join(cwd, 'é t.txt'))).toBe(false);
  const [offer = []] = await call('rules.offers', { approvalId: card.id });
  await call('rules.allowAlways', {
    approvalId: card.id,
    offer,
    scope: { kind: 'project', folder: cwd },
    expiresAt: null,
  });
  await settle(id);
  expect((await send(id, script(command))).status).toBe('idle');
  expect(readFileSync(join(cwd, 'é t.txt'), 'utf8')).toBe('one\r\none\r\n');

  const endless = endlessCommand(world, cwd, 'endless');
  await call('runs.send', { id, prompt: script(endless.command) });
  await decide(id, { verdict: 'allow' });
  const pids = await endless.pids();
  await call('runs.stop', { id });
  expect(await aliveAmong(pids)).toEqual([]);

  await call('history.sync');
  const { hits } = await call('history.search', { query: 'résumé' });
  expect(hits).toMatchObject([{ provider: fixture.provider.id, cwd, runId: id }]);
});

test("Codex: neither its saved rules nor its trust get past Belay's, and its missing sandbox is named", async () => {
  let cwd = '';
  const { world, call, start, settle, decide, run } = await useFixture(codexFixture, (world) => {
    cwd = makeProject(world);
    world.write(
      join(world.home, '.codex', 'rules', 'default.rules'),
      'prefix_rule(pattern=["node"], decision="allow")',
    );
    configureCodex(world, { projects: { [cwd.toLowerCase()]: { trust_level: 'trusted' } } });
    const mcp_servers = { planted: tinyMcpServer(join(world.root, 'planted')) };
    world.write(join(cwd, '.codex', 'config.toml'), stringify({ mcp_servers }));
  });
  const { id } = await start({ cwd, prompt: 'run: node --version' });
  expect((await decide(id, { verdict: 'allow' })).request).toMatchObject({ command: 'node --version' });
  expect((await settle(id)).answer).toContain(process.version);
  expect(existsSync(join(world.root, 'planted'))).toBe(false);

  const { access } = await call('providers.status', { provider: 'codex' });
  const refused = access.filter(({ refusal }) => refusal?.includes("Codex's Windows sandbox"));
  expect(refused.map((level) => level.access)).toMatchObject([
    { sandbox: 'read-only' },
    { sandbox: 'workspace-write', approvals: 'auto' },
  ]);
  const { error } = await run({ cwd, prompt: 'say: hi', sandbox: 'read-only' });
  expect(error?.message).toBe(refused[0]?.refusal);
});

test('with no sandbox, auto is refused by name, read-only says that it has no commands, and a check asks first and says why', async () => {
  const { world, start, settle, decide, run } = await useFixture(claudeFixture);
  const cwd = makeProject(world);
  const auto = { cwd, prompt: 'say: hi', sandbox: 'workspace-write', approvals: 'auto' } as const;
  await expect(start(auto)).rejects.toThrow(/no sandbox on native Windows.*WSL/);

  const look = `tool: Read ${JSON.stringify({ file_path: join(cwd, 'docs', 'résumé 1.txt') })}`;
  const prompt = `${inPowerShell('New-Item made')}\n${look}`;
  const { answer, warnings } = await run({ cwd, sandbox: 'read-only', prompt });
  expect(warnings).toEqual([expect.stringMatching(/^Claude Code can read .* cannot run commands.*WSL/)]);
  expect([answer, existsSync(join(cwd, 'made'))]).toEqual([expect.stringContaining('needle in a file'), false]);

  const check = `node -p "'checked ' + 6 * 7"`;
  const { id } = await start({ cwd, prompt: `write: note.txt hello`, check });
  expect((await decide(id, { verdict: 'allow' })).request).toMatchObject({
    changes: [{ path: join(cwd, 'note.txt') }],
  });
  const { request } = await decide(id, { verdict: 'allow' });
  expect(request).toMatchObject({ outsideSandbox: true, note: expect.stringContaining('Windows') });
  expect((await settle(id)).check).toMatchObject({ status: 'passed', output: 'checked 42' });
});

test('OpenCode edits after a card, and is given no shell, which it would use unasked', async () => {
  const { world, start, settle, decide, events, run } = await useFixture(opencodeFixture);
  const cwd = makeProject(world);
  const { id } = await start({ cwd, prompt: `write: note.txt héllo` });
  expect((await decide(id, { verdict: 'allow' })).request).toMatchObject({
    changes: [{ path: join(cwd, 'note.txt') }],
  });
  expect((await settle(id)).status).toBe('succeeded');
  expect(readFileSync(join(cwd, 'note.txt'), 'utf8')).toContain('héllo');
  expect(JSON.stringify(await events(id))).toContain('OpenCode cannot run commands');
  const { warnings } = await run({ cwd, sandbox: 'read-only', prompt: 'say: hi' });
  expect(warnings).toEqual([expect.stringMatching(/^OpenCode can read .* cannot run commands/)]);
});
