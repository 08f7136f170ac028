import { existsSync, readFileSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { describe, expect, test, vi } from 'vitest';
import { builtScript } from '../../src/main/installation.ts';
import { mcpClient } from '../support/belay.ts';
import { codexFixture, configureCodex, tinyMcpServer } from '../support/fixtures/codex.ts';
import { startTestHost, useFixture, useWorld } from '../support/host.ts';
import { QUOTA_RESETS_AT } from '../support/models/openai-model.ts';
import { providerContract } from './suite.ts';

providerContract(codexFixture);

const lastRequest = ({ model }: { model: { requests: { body?: unknown }[] } }) =>
  JSON.stringify(model.requests.at(-1)?.body);

describe('Codex: conversations', () => {
  test('streams reasoning, tells the model why a command was denied, and relays MCP approvals and forms', async () => {
    const belay = await useFixture(codexFixture, (world) =>
      configureCodex(world, { mcp_servers: { tiny: { ...tinyMcpServer(), default_tools_approval_mode: 'approve' } } }),
    );
    const { id } = await belay.run({ prompt: 'think: paint', keepOpen: true });
    const thoughts = (await belay.events(id)).flatMap((event) => (event.type === 'reasoning' ? event.text : []));
    expect(thoughts.join('')).toBe('Thinking about paint');

    await belay.call('runs.send', { id, prompt: `run: echo "it's $HOME" > x` });
    const denied = await belay.decide(id, { verdict: 'deny', message: 'Use the formatter instead' });
    expect(denied.request).toMatchObject({ command: `echo "it's $HOME" > x`, outsideSandbox: true });
    await belay.settle(id);
    expect(lastRequest(belay)).toContain('Use the formatter instead');

    const path = join(belay.world.project, 'made');
    for (const verdict of ['deny', 'allow'] as const) {
      await belay.call('runs.send', { id, prompt: `mcp: touch ${JSON.stringify({ path })}` });
      const { request } = await belay.decide(id, { verdict });
      expect(request).toMatchObject({ kind: 'tool', tool: 'tiny/touch', input: expect.stringContaining(path) });
      expect((await belay.settle(id)).denied).toHaveLength(verdict === 'deny' ? 1 : 0);
      expect(existsSync(path)).toBe(verdict === 'allow');
    }

    await belay.call('runs.send', { id, prompt: 'mcp: pick {}' });
    const form = await belay.decide(id, { verdict: 'allow', answers: { colour: ['blue'], tins: ['2'] } });
    expect(form.request).toMatchObject({ kind: 'question', questions: [{ id: 'colour' }, { id: 'tins' }] });
    expect((await belay.settle(id)).answer).toContain('3 of blue');
    expect((await belay.events(id)).filter(({ type }) => type === 'unknown' || type === 'notice')).toEqual([]);
  });

  test('asks a question, writes nothing before its plan is approved, and then carries it out', async () => {
    const belay = await useFixture(codexFixture, (world) =>
      world.write(join(world.home, '.codex/rules/default.rules'), 'prefix_rule(pattern=["touch"], decision="allow")'),
    );
    const [file, outside] = [join(belay.world.project, 'made'), join(belay.world.outside, 'made')];
    const { id } = await belay.start({ prompt: 'ask: Use PostgreSQL?', plan: true, approvals: 'auto', keepOpen: true });
    const question = await belay.decide(id, { verdict: 'allow', answers: { choice: ['No'] } });
    expect(question.request).toMatchObject({ kind: 'question', questions: [{ text: 'Use PostgreSQL?' }] });
    expect((await belay.settle(id)).answer).toContain('"answers":["No"]');

    await belay.send(id, `run: touch ${file}`);
    await belay.send(id, `write: ${file} early`);
    await belay.call('runs.send', { id, prompt: 'plan: say: a poor plan' });
    await belay.decide(id, { verdict: 'deny', message: `plan: write: ${file} planned` });
    expect((await belay.nextApproval(id)).request).toMatchObject({ kind: 'plan', plan: `write: ${file} planned` });
    expect(existsSync(file)).toBe(false);
    await belay.decide(id, { verdict: 'allow' });
    expect((await belay.settle(id)).status).toBe('idle');
    expect(readFileSync(file, 'utf8')).toBe('planned\n');

    await belay.call('runs.send', { id, prompt: `escalate: mkdir ${outside}` });
    await belay.decide(id, { verdict: 'allow' });
    await belay.settle(id);
    expect(existsSync(outside)).toBe(true);

    await belay.call('runs.stop', { id });
    expect(await belay.send(id, `write: ${file} resumed`)).toMatchObject({ denied: [] });
    expect(readFileSync(file, 'utf8')).toBe('resumed\n');
  });

  test.each(['gpt-6.3-astra', 'gpt-5.5'])('%s: holds the turn for a sub-agent that asks later', async (model) => {
    const belay = await useFixture(codexFixture);
    const file = join(belay.world.project, 'made');
    const { id } = await belay.start({ prompt: `spawn: run: touch ${file}`, model, keepOpen: true });
    const card = await belay.nextApproval(id);
    expect(card.subAgent).toEqual(expect.any(String));
    // The parent's second request is its last. The child's is counted once its command has ended.
    await expect.poll(async () => (await belay.call('runs.get', { id })).usage.inputTokens).toBe(200);
    expect((await belay.call('runs.get', { id })).status).toBe('waiting');
    await belay.decide(id, { verdict: 'allow' });
    const run = await belay.settle(id);
    expect(run).toMatchObject({ status: 'idle', subAgents: [{ state: 'succeeded' }] });
    expect(run.subAgents[0]?.name).not.toBe('Sub-agent');
    expect(run.usage.inputTokens).toBe(100 * belay.model.requests.length);
    expect(existsSync(file)).toBe(true);
  });

  test('has the facts of sub-agents at any depth', async () => {
    const belay = await useFixture(codexFixture);
    const task = { task_name: 'scout', agent_type: 'explorer', fork_turns: 'none', message: 'spawn: run: touch made' };
    const { id } = await belay.start({ prompt: `tool: spawn_agent ${JSON.stringify(task)}` });
    await belay.nextApproval(id);
    expect((await belay.call('runs.get', { id })).subAgents[1]).toMatchObject({ action: 'run touch made' });
    await belay.decide(id, { verdict: 'allow' });
    const { subAgents } = await belay.settle(id);
    expect(subAgents).toMatchObject([
      { name: 'scout', role: 'explorer', parentId: null, state: 'succeeded', tokens: 240 },
      { name: 'child', parentId: subAgents[0]?.id, steps: 1, lastTool: 'run touch made', tokens: 240 },
    ]);
  });

  test('a stop at a plan asks for no revision', async () => {
    const belay = await useFixture(codexFixture);
    const { id } = await belay.start({ prompt: 'plan: say: first', plan: true });
    await belay.nextApproval(id);
    await belay.call('runs.stop', { id });
    expect((await belay.send(id, 'say: next')).answer).toBe('next');
    expect(JSON.stringify(belay.model.requests)).not.toContain('Revise it');
  });

  test('tells the main agent why its sub-agent was denied', async () => {
    const belay = await useFixture(codexFixture);
    const { id } = await belay.start({ prompt: 'spawn: run: touch made' });
    await belay.decide(id, { verdict: 'deny', message: 'Leave that file alone' });
    await belay.settle(id);
    await belay.send(id, 'say: next');
    expect(lastRequest(belay)).toContain('Leave that file alone');
  });

  test('delegates back through the bridge, as a parent', async () => {
    const belay = await useFixture(codexFixture, (world) => {
      const bridge = { command: process.execPath, args: [builtScript('belay'), 'mcp'], required: true };
      configureCodex(world, { mcp_servers: { belay: { ...bridge, default_tools_approval_mode: 'approve' } } });
    });
    const task = { provider: 'codex', cwd: belay.world.project, prompt: 'say: from the child' };
    const parent = await belay.run({ prompt: `mcp: ask_agent ${JSON.stringify(task)}` });
    const child = await belay.settle(parent.id + 1);
    expect(child).toMatchObject({ status: 'succeeded', answer: 'from the child', parentId: parent.id });
    expect(parent.answer).toContain('from the child');
  });

  test('a stop ends the running command', async () => {
    const belay = await useFixture(codexFixture);
    const file = join(belay.world.project, 'pid');
    const prompt = `run: echo $$ > ${file}.new; mv ${file}.new ${file}; exec sleep 300`;
    const { id } = await belay.start({ prompt, sandbox: 'danger-full-access', approvals: 'auto' });
    await expect.poll(() => existsSync(file)).toBe(true);
    expect((await belay.call('runs.stop', { id })).status).toBe('cancelled');
    await vi.waitFor(() => expect(() => process.kill(Number(readFileSync(file, 'utf8')), 0)).toThrow(), 60_000);
  });

  test('passes the model, effort, custom agent and instructions, each once across a resume', async () => {
    const belay = await useFixture(codexFixture, (world) => {
      configureCodex(world, { developer_instructions: 'MARK-user' });
      const agent = { name: 'critic', description: 'Finds fault', developer_instructions: 'MARK-agent' };
      world.write(join(world.home, '.codex/agents/critic.toml'), `\uFEFF${stringify(agent)}`);
    });
    const marks = () => lastRequest(belay).match(/MARK-\w+/g);
    const instructionsFile = belay.world.write(join(belay.world.project, 'rules.md'), 'MARK-file');
    const options = { agent: 'critic', model: 'gpt-5.5', effort: 'high', instructionsFile };
    const { id, conversationId } = await belay.run({ prompt: 'say: one', ...options });
    expect(belay.model.requests.at(-1)?.body).toMatchObject({ model: 'gpt-5.5', reasoning: { effort: 'high' } });
    expect((await belay.send(id, 'say: two')).answer).toBe('two');
    expect(marks()).toEqual(['MARK-user', 'MARK-agent', 'MARK-file']);

    belay.world.write(instructionsFile, 'MARK-newer');
    const resumed = await belay.run({ prompt: 'say: three', conversationId: conversationId ?? '', instructionsFile });
    expect(resumed).toMatchObject({ answer: 'three', usage: { inputTokens: 100 } });
    expect(marks()).toContain('MARK-newer');

    const { error } = await belay.run({ prompt: 'say: lost', model: 'gpt-5.5', effort: 'ultra' });
    expect(error?.message).toMatch(/gpt-5.5 has no effort "ultra".*xhigh/);
    const changed = { conversationId: conversationId ?? '', model: 'gpt-6-sol', effort: 'low' };
    await belay.run({ prompt: 'say: four', ...changed });
    expect(belay.model.requests.at(-1)?.body).toMatchObject({ model: 'gpt-6-sol', reasoning: { effort: 'low' } });
    expect((await belay.run({ prompt: 'say: hi', model: 'gpt-typo' })).warnings.join()).toContain('gpt-typo');
  });

  test('resumes in a folder that has been renamed, and works there', async () => {
    const belay = await useFixture(codexFixture);
    const [before, cwd] = [belay.world.folder('before'), join(belay.world.outside, 'after')];
    const conversationId = (await belay.run({ prompt: 'say: hi', cwd: before })).conversationId ?? '';
    renameSync(before, cwd);
    await belay.run({ prompt: 'run: touch made', conversationId, cwd, approvals: 'auto' });
    expect(existsSync(join(cwd, 'made'))).toBe(true);
  });

  test('resumes only in its own folder, and not while another process holds it', async () => {
    const belay = await useFixture(codexFixture);
    const conversationId = (await belay.run({ prompt: 'say: held', keepOpen: true })).conversationId ?? '';
    const elsewhere = { ...belay.world, dataFolder: belay.world.folder('other-belay') };
    const other = await startTestHost(elsewhere, [codexFixture.provider]);
    const moved = await other.run({ prompt: 'say: lost', conversationId, cwd: belay.world.outside });
    expect(moved.error).toEqual({ kind: 'conversation', message: expect.stringContaining(belay.world.project) });
    const third = await startTestHost({ ...elsewhere, dataFolder: belay.world.folder('third') }, [
      codexFixture.provider,
    ]);
    const held = await third.run({ prompt: 'say: lost', conversationId });
    expect(held.error).toEqual({ kind: 'conversation', message: expect.stringContaining('Another Codex process') });
    expect(JSON.stringify(belay.model.requests)).not.toContain('say: lost');
  });
});

describe('Codex: errors and account', () => {
  test('classes what the model answers, and shows retries', async () => {
    const belay = await useFixture(codexFixture);
    const { id, error } = await belay.run({ prompt: 'fail: 429 usage_limit_reached' });
    expect(error).toMatchObject({ kind: 'quota', resetsAt: QUOTA_RESETS_AT * 1000 });
    expect((await belay.send(id, 'fail: 500')).error?.kind).toBe('network');
    expect(await belay.events(id)).toContainEqual(expect.objectContaining({ type: 'notice', level: 'retry' }));
    expect((await belay.send(id, 'fail: 401')).error?.kind).toBe('signed-out');
  });

  test('gives up on a server that refuses connections', async () => {
    const world = useWorld();
    const model = await codexFixture.install(world);
    await model.close();
    const belay = await startTestHost(world, [codexFixture.provider]);
    expect(await belay.run({ prompt: 'say: hi' })).toMatchObject({ status: 'failed', error: { kind: 'network' } });
  });

  test('names the version and the method that a newer Codex has dropped', async () => {
    const belay = await useFixture(codexFixture, (world) => {
      const link = join(world.bin, 'codex');
      const real = realpathSync(link);
      rmSync(link);
      const rename = `process.stdin.on('data', (d) => process.stdout.write(String(d).replace('thread/start', 'gone')))`;
      const relay = `node -e "${rename}" | '${real}' "$@"`;
      world.write(link, `#!/bin/sh\n[ "$1" = app-server ] || exec '${real}' "$@"\n${relay}\n`, 0o755);
    });
    const { error } = await belay.run({ prompt: 'say: hi' });
    expect(error).toEqual({ kind: 'unsupported', message: expect.stringMatching(/Codex \d+\.\d+.* thread\/start/) });
  });

  test('signed out, keeps the task and says how to send it again', async () => {
    const world = useWorld();
    await codexFixture.installSignedOut(world);
    await startTestHost(world, [codexFixture.provider]);
    const { tool } = await mcpClient(world);
    const { next } = await tool('ask_agent', { provider: 'codex', cwd: world.project, prompt: 'say: hi' });
    expect(next).toContain('resend');
  });

  test('says who pays and lists the models, without calling one', async () => {
    const world = useWorld();
    await codexFixture.installSignedOut(world);
    world.write(join(world.home, '.codex/auth.json'), JSON.stringify({ OPENAI_API_KEY: 'sk-made-up' }));
    const belay = await startTestHost(world, [codexFixture.provider]);
    const status = await belay.call('providers.status', { provider: 'codex', refresh: true });
    expect(status).toMatchObject({ signedIn: true, payer: expect.stringContaining('API key'), quota: [] });
    expect(status.models.find(({ isDefault }) => isDefault)?.efforts).toContain('high');
  });
});
