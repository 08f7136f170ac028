import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import {
  agyLog,
  antigravityFixture,
  antigravityStreamFixture,
  fakeAgyFixture,
  writeAgySettings,
} from '../support/fixtures/antigravity.ts';
import { startTestHost, useFixture, useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';

const launches = (world: World) => agyLog<string[]>(world, 'launches');

function installCustomisations(world: World) {
  const config = join(world.home, '.gemini', 'config');
  world.write(join(config, 'agents', 'auditor', 'agent.md'), '---\nname: auditor\ndescription: Audits\n---\nAudit.');
  world.write(join(config, 'plugins', 'charts', 'plugin.json'), '{"name":"charts","description":"Draws"}');
  world.write(join(config, 'plugins', 'old', 'plugin.json'), '{"name":"old"}');
  world.write(join(config, 'config.json'), '{"plugins":{"old":{"enabled":false}}}');
}

describe.each([antigravityFixture, antigravityStreamFixture])('$name', (fixture) => {
  test('reports an empty answer and the errors of its model as failures', async () => {
    const belay = await useFixture(fixture);
    const empty = await belay.run({ prompt: 'empty:' });
    expect(empty).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('without an answer') } });
    for (const [status, kind] of Object.entries({ 500: 'other', 429: 'quota', 401: 'signed-out' })) {
      const run = await belay.run({ prompt: `fail: ${status}` });
      expect(run).toMatchObject({ status: 'failed', answer: null, error: { kind } });
      expect(run.error?.message).toContain(`Error ${status}`);
    }
  });

  test('passes on the model, effort, agent, folders and instructions, and keeps slash commands off', async () => {
    const belay = await useFixture(fixture, installCustomisations);
    const { outside, project } = belay.world;
    const instructionsFile = belay.world.write(join(project, 'rules.md'), 'Speak softly.');
    const options = { model: 'gemini-3.8-flash-high', effort: 'medium', agent: 'auditor', addDirs: [outside] };
    expect((await belay.run({ prompt: '/goal\nsay: ok', instructionsFile, ...options })).status).toBe('succeeded');
    const body = belay.model.requests.at(-1)?.body;
    expect(body).toMatchObject({ agent: 'auditor', roots: expect.arrayContaining([outside]) });
    expect(body).not.toHaveProperty('command');
    expect(JSON.stringify(body)).toMatch(/gemini-3\.8-flash(-|","thought_level":")medium/);
    expect(JSON.stringify(body)).toContain('Speak softly.');
    expect(launches(belay.world).join(' ')).not.toMatch(/say: ok|Speak softly/);

    expect((await belay.run({ prompt: 'say: ok', agent: 'charts' })).status).toBe('succeeded');
    expect(JSON.stringify(belay.model.requests.at(-1))).toContain('plugin \\"charts\\"');
    expect((await belay.run({ prompt: 'say: ok', model: 'nonesuch' })).error?.message).toContain('nonesuch');
  });

  test('runs only commands that read while it plans, even with full access', async () => {
    const belay = await useFixture(fixture);
    const prompt = 'run: pwd\nrun: touch made\nsay: My plan';
    const { id } = await belay.start({ prompt, plan: true, sandbox: 'danger-full-access', approvals: 'auto' });
    expect((await belay.nextApproval(id)).request.kind).toBe('plan');
    const results = (await belay.events(id)).flatMap((event) => (event.type === 'tool-result' ? event.status : []));
    // Over ACP the reason for a denial is one further prompt, at which the fake plays its script again.
    expect(results).toEqual(fixture === antigravityFixture ? ['ok', 'denied', 'ok', 'denied'] : ['ok', 'denied']);
    expect(existsSync(join(belay.world.project, 'made'))).toBe(false);
  });

  test('changes nothing until its plan is approved', async () => {
    const belay = await useFixture(fixture);
    const file = join(belay.world.project, 'made');
    const { id } = await belay.start({ prompt: `write: ${file} x\nsay: My plan`, plan: true, approvals: 'auto' });
    expect((await belay.nextApproval(id)).request).toMatchObject({ kind: 'plan', plan: 'My plan' });
    expect(existsSync(file)).toBe(false);
    await belay.decide(id, { verdict: 'allow' });
    expect((await belay.settle(id)).status).toBe('succeeded');
    expect(existsSync(file)).toBe(true);
    expect(await belay.send(id, `write: ${file}-later x`)).toMatchObject({ status: 'succeeded', denied: [] });
    expect(existsSync(`${file}-later`)).toBe(true);
  });

  test('edits unasked under auto, asks before leaving the sandbox, and never asks without one', async () => {
    const belay = await useFixture(fixture);
    const file = join(belay.world.project, 'a');
    const { id } = await belay.start({ prompt: 'write: a one\nedit: a one two\nescape: rm a', approvals: 'auto' });
    expect((await belay.decide(id, { verdict: 'deny' })).request).toMatchObject({
      command: 'rm a',
      outsideSandbox: true,
    });
    await belay.settle(id);
    expect(readFileSync(file, 'utf8')).toBe('two\n');

    const free = await belay.run({ prompt: 'run: rm a', sandbox: 'danger-full-access', approvals: 'auto' });
    expect(free.status).toBe('succeeded');
    expect(existsSync(file)).toBe(false);
    const hooked = launches(belay.world).filter((args) => args.some((arg) => /^--add-dir=.*hook$/.test(arg)));
    expect(hooked.flat()).not.toContain('--dangerously-skip-permissions');
  });

  test('shows a sub-agent as running until it has ended, and how it ended', async () => {
    const belay = await useFixture(fixture);
    const { id } = await belay.start({ prompt: 'delegate: run: touch made\ndelegate: fail: 500\nabandon: say: never' });
    const card = await belay.nextApproval(id);
    const [child] = (await belay.call('runs.get', { id })).subAgents;
    expect(child).toMatchObject({ id: card.request.agentId, state: 'running' });
    expect(card.subAgent).toBe('Helper');
    await belay.decide(id, { verdict: 'allow' });
    const run = await belay.settle(id);
    expect(run.subAgents.map(({ name, state }) => `${name} ${state}`).sort()).toEqual([
      'Helper cancelled',
      'Helper failed',
      'Helper succeeded',
    ]);
    expect(existsSync(join(belay.world.project, 'made'))).toBe(true);
  });

  test('has the facts of sub-agents at any depth, and counts them once across a resume', async () => {
    const belay = await useFixture(fixture);
    const prompt = 'delegate: delegate: run: echo deep';
    const { id, subAgents } = await belay.run({ prompt, sandbox: 'danger-full-access', approvals: 'auto' });
    // Transcripts have token counts from 1.5 on.
    const tokens = fixture === antigravityFixture ? 260 : null;
    const facts = { name: 'Helper', role: 'self', state: 'succeeded', steps: 1, tokens };
    expect(subAgents).toMatchObject([
      { ...facts, parentId: null },
      { ...facts, parentId: subAgents[0]?.id, lastTool: 'run echo deep' },
    ]);
    expect(await belay.events(id)).toContainEqual(
      expect.objectContaining({ type: 'text', text: 'Done.', agentId: subAgents[1]?.id }),
    );
    expect((await belay.send(id, 'say: again')).subAgents).toEqual(subAgents);
  });

  test("holds read-only against the user's allow rules, and refuses it under always-proceed", async () => {
    const belay = await useFixture(fixture);
    const request = { prompt: 'run: touch made\nwrite: made x', sandbox: 'read-only' } as const;
    writeAgySettings(belay.world, { permissions: { allow: ['command(*)', 'write_file(*)'] } });
    expect((await belay.run(request)).denied).toHaveLength(2);
    writeAgySettings(belay.world, { toolPermission: 'always-proceed' });
    expect((await belay.run(request)).error?.message).toContain('always-proceed');
    expect(readdirSync(belay.world.project)).toEqual([]);
  });
});

test('does not resume a conversation that agy began in another folder', async () => {
  const belay = await useFixture(antigravityFixture);
  const { home, outside } = belay.world;
  const index = new DatabaseSync(join(home, '.gemini', 'antigravity-cli', 'conversation_summaries.db'));
  index.exec('CREATE TABLE conversation_summaries (conversation_id, workspace_uris)');
  index.prepare("INSERT INTO conversation_summaries VALUES ('c1', ?)").run(JSON.stringify([pathToFileURL(outside)]));
  index.close();
  const run = await belay.run({ prompt: 'say: hi', conversationId: 'c1' });
  expect(run.error).toMatchObject({ kind: 'conversation', message: expect.stringContaining(outside) });
});

describe('stream-json', () => {
  test('runs a slash command in a project, in a folder that agy has not trusted, and asks its questions', async () => {
    const belay = await useFixture(antigravityFixture, (world) => writeAgySettings(world, { trustedWorkspaces: [] }));
    const prompt = '/teamwork-preview\nquestion: How large a team?';
    const { id } = await belay.start({ prompt, slashCommands: true, project: 'atlas' });
    await belay.decide(id, { verdict: 'allow', answers: { q1: ['Large'] } });
    const run = await belay.settle(id);
    expect(run).toMatchObject({ status: 'succeeded', denied: [], answer: expect.stringContaining('team? Large') });
    expect(belay.model.requests.at(-1)?.body).toMatchObject({ command: 'teamwork-preview', project: 'atlas' });

    const fresh = await belay.run({ prompt: 'say: one', newProject: true });
    expect((await belay.send(fresh.id, 'say: two')).status).toBe('succeeded');
    expect(launches(belay.world).filter((args) => args.includes('--new-project'))).toHaveLength(1);
    await belay.host.stop();
    expect(readdirSync(belay.world.env.TMPDIR ?? '')).toEqual([]);
  });

  test('refuses to send a prompt when the hook has not loaded', async () => {
    const belay = await useFixture(antigravityStreamFixture, (world) =>
      writeAgySettings(world, { trustedWorkspaces: [] }),
    );
    const run = await belay.run({ prompt: 'write: made x' });
    expect(run).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('trust that folder') } });
    expect(belay.model.requests).toEqual([]);
  });

  test('stops at the first tool when a loaded hook is skipped', async () => {
    const belay = await useFixture(fakeAgyFixture({ version: '1.4.8', skipsHooks: true }));
    belay.world.write(join(belay.world.project, 'a'), 'text');
    const run = await belay.run({ prompt: 'read: a\nslow: 100', sandbox: 'read-only' });
    expect(run).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('without asking') } });
  });

  test.each(['1.1.20', '1.4.8'])('a soft denial in %s is blocked', async (version) => {
    const belay = await useFixture(fakeAgyFixture({ version }), (world) =>
      writeAgySettings(world, { permissions: { ask: ['command(touch)'] } }),
    );
    const { id } = await belay.start({ prompt: 'run: touch made' });
    await belay.decide(id, { verdict: 'allow' });
    expect(await belay.settle(id)).toMatchObject({ status: 'blocked', denied: ['touch made'] });
    expect(readdirSync(belay.world.project)).toEqual([]);
  });

  test.each(['1.1.20', '1.3.0', '1.5.17'])('a print timeout in %s has timed out', async (version) => {
    const belay = await useFixture(fakeAgyFixture({ version }));
    expect((await belay.run({ prompt: 'timeout:', newProject: true })).status).toBe('timed_out');
  });

  test('an older version gets an upgrade hint', async () => {
    const belay = await useFixture(fakeAgyFixture({ version: '1.1.14' }));
    await expect(belay.run({ prompt: 'say: hi' })).rejects.toThrow('agy update');
  });
});

describe('status', () => {
  const refresh = { provider: 'antigravity', refresh: true };

  test('tells the models, quota and agents for no token', async () => {
    const belay = await useFixture(antigravityFixture, installCustomisations);
    const status = await belay.call('providers.status', refresh);
    expect(status).toMatchObject({ version: '1.5.17', signedIn: true, payer: 'Google account' });
    expect(status.models).toContainEqual(
      expect.objectContaining({ id: 'gemini-3.1-pro-low', efforts: ['low', 'high'] }),
    );
    expect(status.quota).toEqual([
      { label: 'Gemini Models, weekly', usedPercent: 25, resetsAt: Date.parse('2030-01-02T03:04:05Z') },
      { label: 'Other models, 5 h', usedPercent: 0, resetsAt: null },
    ]);
    const agents = await belay.call('providers.agents', { provider: 'antigravity' });
    expect(agents.filter(({ source }) => source === 'cli')).toMatchObject([
      { name: 'auditor', description: 'Audits' },
      { name: 'charts', description: 'Plugin: Draws' },
    ]);

    writeAgySettings(belay.world, { disableSlashCommands: true });
    expect((await belay.call('providers.status', refresh)).quota).toEqual([]);
    expect(belay.model.requests).toEqual([]);
  });

  test('opens no browser when signed out, and knows when a key pays', async () => {
    const world = useWorld();
    await antigravityStreamFixture.installSignedOut(world);
    world.env.GEMINI_API_KEY = 'made-up';
    const belay = await startTestHost(world, [antigravityFixture.provider]);
    expect(await belay.call('providers.status', refresh)).toMatchObject({ signedIn: false, payer: null });
    const free = await belay.run({ prompt: 'say: hi', sandbox: 'danger-full-access', approvals: 'auto' });
    expect(free.error?.kind).toBe('signed-out');
    writeAgySettings(world, { modelProvider: 'gemini' });
    const payer = 'API key in GEMINI_API_KEY';
    expect(await belay.call('providers.status', refresh)).toMatchObject({ signedIn: true, payer, quota: [] });
    expect(agyLog(world, 'browser')).toEqual([]);
  });

  test('does not take a network failure for a sign-out', async () => {
    const belay = await useFixture(fakeAgyFixture({ version: '1.5.17', offline: true }));
    expect((await belay.call('providers.status', refresh)).signedIn).toBeNull();
  });
});
