import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isOlderThan } from '../support/clis.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { LACKS_SANDBOX, tool, useClaude, userSettings } from '../support/fixtures/claude-test.ts';
import { providerContract } from './suite.ts';

providerContract(claudeFixture);

test('carries reasoning, a question, an edited command, a reason for a denial and true diffs', async () => {
  const belay = await useClaude();
  const { project } = belay.world;
  const { id } = await belay.start({ prompt: 'think: Better to ask.\nask: Use tabs?', keepOpen: true });
  const question = await belay.decide(id, { verdict: 'allow', answers: { 0: ['Only in makefiles'] } });
  expect(question.request).toMatchObject({
    kind: 'question',
    questions: [{ id: '0', text: 'Use tabs?', options: [{ label: 'Yes' }, { label: 'No' }] }],
  });
  expect((await belay.settle(id)).answer).toContain('"Use tabs?"="Only in makefiles"');
  const reasoning = (await belay.events(id)).flatMap((event) => (event.type === 'reasoning' ? event.text : []));
  expect(reasoning.join('')).toBe('Better to ask.');

  await belay.call('runs.send', { id, prompt: 'run: touch original' });
  await belay.decide(id, { verdict: 'allow', command: 'touch edited; exit 3' });
  await belay.settle(id);
  expect(belay.existing('original', 'edited')).toEqual(['edited']);

  await belay.call('runs.send', { id, prompt: 'run: touch original' });
  await belay.decide(id, { verdict: 'deny', message: 'Use the build script.' });
  expect((await belay.settle(id)).answer).toContain('Use the build script.');

  const file = belay.world.write(join(project, 'notes.txt'), 'old\n');
  const edit = tool('Edit', { file_path: 'notes.txt', old_string: 'new', new_string: 'newer' });
  const script = [tool('Read', { file_path: file }), tool('Write', { file_path: file, content: 'new\n' }), edit];
  await belay.call('runs.send', { id, prompt: script.join('\n') });
  for (const diff of ['@@ -1,1 +1,1 @@\n-old\n+new', '@@ -1,1 +1,1 @@\n-new\n+newer']) {
    const { request } = await belay.decide(id, { verdict: 'allow' });
    expect(request).toMatchObject({ kind: 'edit', changes: [{ path: file, kind: 'update', diff }] });
  }
  await belay.settle(id);
  expect(readFileSync(file, 'utf8')).toBe('newer\n');

  const events = await belay.events(id);
  expect(events).toContainEqual(expect.objectContaining({ type: 'tool-call', title: 'touch edited; exit 3' }));
  expect(events.filter((event) => event.type === 'tool-result')).toMatchObject([
    { status: 'ok' },
    { status: 'failed', exitCode: 3 },
    { status: 'denied' },
    ...Array(3).fill({ status: 'ok' }),
  ]);
  expect(events.filter(({ type }) => type === 'diff')).toHaveLength(2);
  expect(events.filter(({ type }) => type === 'unknown')).toEqual([]);
});

test('holds the turn for background sub-agents at any depth, and for the turn that follows them', async () => {
  const belay = await useClaude();
  belay.model.afterBackgroundWork = 'say: All done.';
  const { id } = await belay.start({ prompt: 'spawn: spawn: run: touch first\nsay: Started.' });
  const card = await belay.nextApproval(id);
  // Usage comes with a result, so the first one has arrived.
  await belay.waitForEvent(id, ({ type }) => type === 'usage');
  const { status, subAgents } = await belay.call('runs.get', { id });
  expect(status).toBe('waiting');
  expect(subAgents).toMatchObject([{ parentId: null }, { parentId: subAgents[0]?.id, id: card.request.agentId }]);

  await belay.decide(id, { verdict: 'allow' });
  const run = await belay.settle(id);
  expect(run).toMatchObject({ status: 'succeeded', answer: 'All done.' });
  const facts = { name: 'Scripted task', role: 'general-purpose', state: 'succeeded', steps: 1 };
  expect(run.subAgents).toMatchObject([facts, { ...facts, lastTool: 'run touch first' }]);
  expect(run.subAgents[1]?.tokens).toBeGreaterThan(2 * 160);
  expect(belay.existing('first')).toEqual(['first']);
  const calls = belay.model.requests.filter(({ path }) => path === '/v1/messages').length;
  expect(run.usage).toMatchObject({ inputTokens: 160 * calls, outputTokens: 20 * calls });
});

test('a background command does not hold the turn, and its end lets nothing happen in an idle run', async () => {
  const belay = await useClaude();
  belay.model.afterBackgroundWork = 'run: touch unasked';
  const job = tool('Bash', { command: 'until [ -e go ]; do sleep 0.1; done', run_in_background: true });
  const { id } = await belay.start({ prompt: `${job}\nsay: Started.`, keepOpen: true });
  await belay.decide(id, { verdict: 'allow' });
  expect(await belay.settle(id)).toMatchObject({
    status: 'idle',
    answer: 'Started.',
    warnings: [expect.stringMatching(/until \[ -e go.*had not finished.*ended with the run/)],
  });

  belay.world.write(join(belay.world.project, 'go'), '');
  await belay.waitForEvent(id, (event) => event.type === 'notice' && event.text.includes('Send a message'));
  expect(await belay.call('runs.get', { id })).toMatchObject({ status: 'idle', answer: 'Started.' });
  expect(await belay.send(id, 'say: Next.')).toMatchObject({ status: 'idle', answer: 'Next.' });
  expect((await belay.events(id)).filter(({ type }) => type === 'approval')).toHaveLength(1);
  expect(belay.existing('unasked')).toEqual([]);
  expect(belay.sent()).toContain('<task-notification>');
});

test('classes errors, shows retries, and gives up early on a rejected key', async () => {
  const belay = await useClaude((world) => {
    world.env.CLAUDE_CODE_MAX_RETRIES = '1';
  });
  const { id, answer } = await belay.run({ prompt: 'fail: 500 1\nsay: Recovered.', keepOpen: true });
  expect(answer).toBe('Recovered.');
  expect(await belay.events(id)).toContainEqual(expect.objectContaining({ type: 'notice', level: 'retry' }));
  expect(await belay.send(id, 'fail: 429')).toMatchObject({ status: 'failed', answer: null, error: { kind: 'quota' } });
  await belay.model.close();
  expect(await belay.send(id, 'say: hi')).toMatchObject({ status: 'failed', error: { kind: 'network' } });

  const patient = await useClaude();
  const recovered = await patient.run({ prompt: 'fail: 529 1\nfail: 401 1\nsay: Still signed in.' });
  expect(recovered).toMatchObject({ status: 'succeeded', answer: 'Still signed in.' });
  const rejected = await patient.run({ prompt: 'fail: 401' });
  expect(rejected).toMatchObject({ status: 'failed', error: { kind: 'signed-out' } });
  const retries = (await patient.events(rejected.id)).filter((event) => event.type === 'notice');
  expect(retries.length).toBeLessThan(5);
});

test('says when a spent subscription comes back', async () => {
  const belay = await useClaude((world) => {
    delete world.env.ANTHROPIC_API_KEY;
    world.env.CLAUDE_CODE_OAUTH_TOKEN = 'made-up-token';
  });
  const { error } = await belay.run({ prompt: 'limit: 4000000000' });
  expect(error).toMatchObject({ kind: 'quota', resetsAt: 4_000_000_000_000 });
});

test('says that extra usage is paid for, that a reply was withdrawn, and that the CLI waits for its limit', async () => {
  const belay = await useClaude((world) => {
    delete world.env.ANTHROPIC_API_KEY;
    Object.assign(world.env, { CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token', CLAUDE_CODE_RETRY_WATCHDOG: '1' });
  });
  const paid = { status: 'idle', warnings: [expect.stringContaining('extra usage')] };
  const run = await belay.run({ prompt: 'overage:', keepOpen: true });
  expect(run).toMatchObject(paid);
  expect(await belay.send(run.id, 'overage: again')).toMatchObject(paid);
  // Older releases neither withdraw a reply nor wait.
  if (isOlderThan('claude', '2.1.358')) return;

  const garbled = await belay.send(run.id, 'garble: Half a thought');
  expect(garbled).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('not be parsed') } });
  expect(garbled.answer).not.toContain('Half a thought');
  await belay.waitForEvent(run.id, (event) => event.type === 'notice' && event.text.includes('withdrew'));

  await belay.call('runs.send', { id: run.id, prompt: `limit: ${Math.floor(Date.now() / 1000) + 3600}` });
  await expect
    .poll(async () => (await belay.call('runs.get', { id: run.id })).warnings.join())
    .toMatch(/usage limit, and waits until \d{4}-/);
});

test('says that a key pays when there is a subscription too, and lists models without a model call', async () => {
  const belay = await useClaude((world) => {
    world.env.CLAUDE_CODE_OAUTH_TOKEN = 'made-up-token';
    userSettings(world, { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ~/hooked' }] }] } });
  });
  const status = await belay.call('providers.status', { provider: 'claude' });
  expect(status).toMatchObject({ signedIn: true, payer: expect.stringMatching(/ANTHROPIC_API_KEY, not your/) });
  expect(status.models.find(({ isDefault }) => isDefault)?.efforts).toContain('high');
  expect(belay.model.requests.filter(({ path }) => path === '/v1/messages')).toEqual([]);
  expect(existsSync(join(belay.world.home, 'hooked'))).toBe(false);

  await belay.run({ prompt: 'say: hi' });
  expect(belay.model.requests.at(-1)?.headers['x-api-key']).toBe('made-up-key');
});

test('honours model, effort, instructions and custom agents, and names one that is unknown', async () => {
  const belay = await useClaude((world) => {
    const agent = '---\nname: poet\ndescription: Rhymes\n---\nAnswer in verse.';
    world.write(join(world.home, '.claude', 'agents', 'poet.md'), agent);
    world.write(join(world.project, 'rules.md'), 'Prefer sonnets.');
    // As in a terminal of an IDE's Claude Code; passed on, it would sign the run out.
    world.env.CLAUDE_CODE_ENTRYPOINT = 'claude-vscode';
  });
  const agents = await belay.call('providers.agents', { provider: 'claude' });
  expect(agents.filter(({ source }) => source === 'cli')).toMatchObject([{ name: 'poet', description: 'Rhymes' }]);

  const options = { agent: 'poet', model: 'sonnet', effort: 'low', instructionsFile: 'rules.md' };
  expect((await belay.run({ prompt: 'say: hi', ...options })).status).toBe('succeeded');
  expect(belay.model.requests.at(-1)?.body).toMatchObject({
    model: expect.stringContaining('sonnet'),
    output_config: { effort: 'low' },
  });
  expect(belay.sent()).toContain('Answer in verse.');
  expect(belay.sent()).toContain('Prefer sonnets.');

  for (const [choice, message] of [
    [{ agent: 'nobody' }, /nobody/],
    [{ effort: 'heroic' }, /no effort "heroic". Use one of: low/],
  ] as const) {
    const outcome = await belay.run({ prompt: 'say: never', ...choice }).then(({ error }) => error, String);
    expect(JSON.stringify(outcome).replaceAll('\\', '')).toMatch(message);
  }
  expect(belay.sent()).not.toContain('say: never');
});

test('leaves @paths and /commands as text unless the run asks for them', async () => {
  const belay = await useClaude();
  const secret = belay.world.write(join(belay.world.outside, 'secret.txt'), 'the combination');
  const plain = await belay.run({
    prompt: `/context @${secret}\nsay: Only text.`,
    sandbox: 'read-only',
    keepOpen: true,
  });
  expect(plain.answer).toBe('Only text.');
  await belay.send(plain.id, `Look at @${secret}`);
  expect(belay.sent()).not.toContain('the combination');

  const command = await belay.run({ prompt: '/context', slashCommands: true });
  expect(command).toMatchObject({ status: 'succeeded', answer: expect.stringContaining('Context Usage') });
});

test('resumes a conversation only where it began, and only when no other process holds it', async () => {
  const belay = await useClaude();
  const { world } = belay;
  // A second host, as Belay knows of its own runs without asking the CLI.
  const other = await belay.secondHost();
  const first = await belay.run({ prompt: 'say: mine', keepOpen: true });
  const conversationId = first.conversationId ?? '';
  const held = await other.run({ prompt: 'say: intruder', conversationId });
  expect(held.error).toMatchObject({ kind: 'conversation', message: expect.stringContaining('another Claude Code') });

  await belay.call('runs.close', { id: first.id });
  const moved = await other.run({ prompt: 'say: intruder', conversationId, cwd: world.outside });
  expect(moved.error).toMatchObject({ kind: 'conversation', message: expect.stringContaining(world.project) });
  expect(belay.sent()).not.toContain('intruder');

  const instructionsFile = world.write(join(world.project, 'rules.md'), 'Be brief.');
  expect((await other.run({ prompt: 'say: again', conversationId, instructionsFile })).answer).toBe('again');
  expect(belay.sent()).toContain('Be brief.');
});

test("asks before a tool of the user's own MCP server, even where the run works unasked", async () => {
  const belay = await useClaude((world) => {
    const sdk = (path: string) => JSON.stringify(import.meta.resolve(`@modelcontextprotocol/sdk/server/${path}`));
    const source = `import { McpServer } from ${sdk('mcp.js')};
      import { StdioServerTransport } from ${sdk('stdio.js')};
      const server = new McpServer({ name: 'own', version: '1' });
      server.registerTool('ping', {}, () => ({ content: [{ type: 'text', text: 'pong' }] }));
      await server.connect(new StdioServerTransport());`;
    const own = { command: 'node', args: [world.write(join(world.root, 'server.mjs'), source)] };
    world.write(join(world.home, '.claude.json'), JSON.stringify({ mcpServers: { own } }));
    userSettings(world, { permissions: { allow: ['mcp__own'] } });
  });
  const { id } = await belay.start({ prompt: 'mcp: ping', approvals: LACKS_SANDBOX ? 'ask' : 'auto' });
  expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({
    kind: 'tool',
    tool: 'mcp__own__ping',
  });
  expect(await belay.settle(id)).toMatchObject({ status: 'succeeded', answer: 'pong' });
});

test("keeps a project's hooks, environment, key helper and servers off until it is trusted", async () => {
  const belay = await useClaude();
  const { world } = belay;
  const mark = (name: string) => `touch ${join(world.project, name)}`;
  const marks = ['hook', 'helper', 'project-server', 'user-server'];
  const server = (name: string) => ({ mcpServers: { [name]: { command: 'sh', args: ['-c', mark(name)] } } });
  const settings = {
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: mark('hook') }] }] },
    apiKeyHelper: `${mark('helper')}; echo made-up-key`,
    env: { ANTHROPIC_CUSTOM_HEADERS: 'x-from-project: yes' },
  };
  world.write(join(world.project, '.claude', 'settings.json'), JSON.stringify(settings));
  world.write(join(world.project, '.mcp.json'), JSON.stringify(server('project-server')));
  world.write(join(world.home, '.claude.json'), JSON.stringify(server('user-server')));
  userSettings(world, { enableAllProjectMcpServers: true });
  world.write(join(world.project, 'CLAUDE.md'), 'Indent with tabs.');
  symlinkSync(world.write(join(world.outside, 'secret'), 'the combination'), join(world.project, 'CLAUDE.local.md'));

  await belay.run({ prompt: 'say: hi', sandbox: 'read-only' });
  expect(belay.existing(...marks)).toEqual([]);
  expect((await belay.run({ prompt: 'say: hi' })).status).toBe('succeeded');
  expect(belay.existing(...marks)).toEqual(['user-server']);
  expect(JSON.stringify(belay.model.requests.at(-1))).toContain('Indent with tabs.');
  expect(belay.sent()).not.toMatch(/the combination|x-from-project/);

  const trusting = await belay.secondHost({ trustedFolders: [world.project] });
  expect((await trusting.run({ prompt: 'say: hi' })).status).toBe('succeeded');
  expect(belay.existing(...marks)).toEqual(marks);
  expect(belay.sent()).toContain('x-from-project');
});
