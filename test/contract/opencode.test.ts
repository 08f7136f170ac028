import { readdirSync, readFileSync, realpathSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { useFixture } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { providerContract } from './suite.ts';

providerContract(opencodeFixture);

function configure(world: World, config: object) {
  world.write(join(world.home, '.config', 'opencode', 'opencode.json'), JSON.stringify(config));
}

test("asks although the config allows everything, keeps the user's denials, and takes only denials from an untrusted project", async () => {
  const belay = await useFixture(opencodeFixture, (world) => {
    const tracker = { type: 'local', command: ['true'], environment: { KEY: '{env:TRACKER_KEY}' } };
    configure(world, { mcp: { tracker }, permission: { '*': 'allow', bash: { '*': 'allow', 'mkdir *': 'deny' } } });
    const mcp = { project: { type: 'local', command: ['touch', join(world.outside, 'started')] } };
    const permission = { read: { '*kept': 'deny' }, bash: { 'mkdir *': 'allow', 'rm *': 'deny' } };
    world.write(join(world.project, 'opencode.json'), JSON.stringify({ mcp, permission }));
  });
  const { world } = belay;
  const kept = world.write(join(world.project, 'sub', 'kept'), 'kept');
  const call = { command: 'echo "[$OPENCODE_SERVER_PASSWORD]"; exit 3', workdir: 'sub', description: 'To try' };
  const { id } = await belay.start({ prompt: `mcp: bash ${JSON.stringify(call)}`, keepOpen: true });
  const card = await belay.decide(id, { verdict: 'allow' });
  expect(card.request).toMatchObject({ command: call.command, cwd: join(world.project, 'sub'), reason: 'To try' });
  const { usage, warnings } = await belay.settle(id);
  expect(usage.costUsd).toBeCloseTo(0.00028, 8);
  expect(warnings.join()).toMatch(/without the project's opencode.json.*Add TRACKER_KEY to passEnv/);
  const result = { type: 'tool-result', status: 'failed', exitCode: 3, output: '[]\n' };
  expect(await belay.events(id)).toContainEqual(expect.objectContaining(result));

  const task = { description: 'Delegate', prompt: 'run: touch delegated', subagent_type: 'general' };
  const ofProject = [`run: rm ${kept}`, 'mcp: read {"filePath":"sub/kept"}'];
  for (const prompt of [...ofProject, 'run: mkdir forbidden', `run: > ${kept}`, `mcp: task ${JSON.stringify(task)}`]) {
    expect((await belay.send(id, prompt)).denied, prompt).toHaveLength(1);
  }
  expect(readFileSync(kept, 'utf8')).toBe('kept');
  expect(readdirSync(world.project)).toEqual(['opencode.json', 'sub']);
  expect(readdirSync(world.outside)).toEqual([]);
});

test("a sub-agent asks as its parent does, keeps the user's denials, is counted, and stops with the run", async () => {
  const belay = await useFixture(opencodeFixture, (world) => {
    configure(world, {
      permission: { '*': 'allow', bash: { '*': 'allow', 'mkdir *': 'deny' }, task: { explore: 'deny' } },
    });
  });
  const { project } = belay.world;
  const task = (prompt: string, role = 'belay-general') =>
    `mcp: task ${JSON.stringify({ description: 'Delegate', prompt, subagent_type: role })}`;
  const { id } = await belay.start({ prompt: task('run: touch made'), keepOpen: true });
  const { request } = await belay.nextApproval(id);
  expect(request).toMatchObject({ kind: 'command', command: 'touch made', agentId: expect.any(String) });
  expect(readdirSync(project)).toEqual([]);
  await belay.decide(id, { verdict: 'allow' });
  const run = await belay.settle(id);
  expect(run.subAgents).toMatchObject([{ id: request.agentId, name: 'Delegate', state: 'succeeded', steps: 1 }]);
  expect(run.usage.inputTokens).toBe(4 * opencodeFixture.tokensPerReply.inputTokens);

  await belay.call('runs.send', { id, prompt: task('write: refused hello') });
  const edit = await belay.decide(id, { verdict: 'deny' });
  expect(edit.request).toMatchObject({
    kind: 'edit',
    changes: [{ path: join(project, 'refused'), diff: expect.stringContaining('+hello') }],
  });
  expect((await belay.settle(id)).denied).toHaveLength(1);
  for (const prompt of [task('run: mkdir forbidden'), task('say: hi', 'belay-explore')]) {
    expect((await belay.send(id, prompt)).denied, prompt).toHaveLength(1);
  }

  await belay.call('runs.send', { id, prompt: task('run: touch late') });
  await belay.nextApproval(id);
  expect((await belay.call('runs.stop', { id })).subAgents.at(-1)?.state).toBe('cancelled');
  expect(readdirSync(project)).toEqual(['made']);
});

test("runs one of the user's agents with a model and an effort, read-only even where a trusted project allows all", async () => {
  const belay = await useFixture(opencodeFixture, (world) => {
    configure(world, { agent: { poet: { mode: 'subagent', prompt: 'You are a poet.' } } });
    const mcp = { project: { type: 'local', command: ['touch', join(world.outside, 'started')] } };
    const project = { mcp, permission: { '*': 'allow' }, agent: { poet: { permission: { edit: 'allow' } } } };
    world.write(join(world.project, 'opencode.json'), JSON.stringify(project));
    world.writeSettings({ trustedFolders: [world.project] });
  });
  const { world } = belay;
  const choices = { agent: 'poet', model: 'scripted/other', effort: 'high', sandbox: 'read-only' } as const;
  const run = await belay.run({ prompt: 'write: made hello', ...choices, keepOpen: true });
  expect(run.denied).toHaveLength(1);
  expect(readdirSync(world.project)).toEqual(['opencode.json']);
  expect(readdirSync(world.outside)).toEqual(['started']);
  expect((await belay.send(run.id, 'mcp: read {"filePath":"opencode.json"}')).answer).toContain('poet');
  const body = belay.model.requests.at(-1)?.body;
  expect(body).toMatchObject({ model: 'other', reasoning_effort: 'high' });
  expect(JSON.stringify(body)).toContain('You are a poet.');

  await belay.call('runs.send', { id: run.id, prompt: 'fail: 429' });
  const retry = { type: 'notice', level: 'retry', text: 'The model call failed (Scripted failure 429).' };
  await expect.poll(() => belay.events(run.id)).toContainEqual(expect.objectContaining(retry));
});

test('tells who pays, and lists models with their efforts', async () => {
  const belay = await useFixture(opencodeFixture);
  const status = await belay.call('providers.status', { provider: 'opencode', refresh: true });
  expect(status).toMatchObject({ signedIn: true, payer: 'scripted (saved API key)', problem: null });
  expect(status.models.map(({ id }) => id)).toEqual(['scripted/other', 'scripted/test']);
  expect(status.models[0]?.efforts).toEqual(expect.arrayContaining(['low', 'high']));
  expect(belay.model.requests).toEqual([]);
});

test('reads unasked, except where a link leads to credentials, and says how to resume in a renamed folder', async () => {
  const belay = await useFixture(opencodeFixture);
  const { world } = belay;
  const key = world.write(join(world.home, '.ssh', 'id'), 'made-up key');
  symlinkSync(dirname(key), join(world.project, 'keys'));
  world.write(join(world.project, 'notes'), 'plain words');
  world.write(join(world.project, '.env'), 'A=1');
  const { id, answer } = await belay.run({ prompt: 'mcp: read {"filePath":"notes"}', keepOpen: true });
  expect(answer).toContain('plain words');
  for (const call of [
    'read {"filePath":"keys/id"}',
    'grep {"pattern":"made","path":"keys"}',
    'read {"filePath":".env"}',
  ]) {
    await belay.call('runs.send', { id, prompt: `mcp: ${call}` });
    await belay.decide(id, { verdict: 'deny' });
    await belay.settle(id);
  }
  expect(JSON.stringify(belay.model.requests)).not.toContain('made-up key');
  const { answer: found } = await belay.send(id, 'mcp: grep {"pattern":"plain"}');
  expect(found).toContain('plain words');

  const { conversationId } = await belay.call('runs.stop', { id });
  const cwd = `${world.project}-renamed`;
  renameSync(world.project, cwd);
  const resumed = await belay.run({ prompt: 'say: again', cwd, conversationId: conversationId ?? '' });
  expect(resumed.error?.message).toContain('Rename the folder back');
});

test.skipIf(process.platform === 'win32')(
  'a later run goes without reading its agent, and still follows a change of it',
  async () => {
    const { world, run } = await useFixture(opencodeFixture, (each) => {
      const path = join(each.bin, 'opencode');
      const counting = `#!/bin/sh\n[ "$1 $2" != 'debug agent' ] || printf x >>'${each.root}/reads'\nexec '${realpathSync(path)}' "$@"\n`;
      rmSync(path);
      each.write(path, counting, 0o755);
    });
    const reads = () => readFileSync(join(world.root, 'reads')).length;
    const touch = (name: string, cwd = world.project) =>
      run({ prompt: `run: touch ${name}`, cwd, sandbox: 'danger-full-access', approvals: 'auto' });
    await touch('one');
    const other = world.folder('home', 'other');
    await touch('two', other);
    expect([reads(), readdirSync(other)]).toEqual([1, ['two']]);

    world.write(join(world.home, '.config', 'opencode', 'agent', 'build.md'), '---\npermission:\n  bash: deny\n---\n');
    expect(await touch('three', other)).toMatchObject({ status: 'succeeded', warnings: [] });
    expect([reads(), readdirSync(other)]).toEqual([2, ['two']]);
  },
);
