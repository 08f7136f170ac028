import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { describeRule, type RuleDraft } from '../../src/shared/rule.ts';
import { inTerminal, mcpClient } from '../support/belay.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

const allowPrefix = (prefix: string): RuleDraft => ({
  effect: 'allow',
  match: { kind: 'prefix', prefix },
  scope: { kind: 'everywhere' },
  expiresAt: null,
});

test('the first answer wins, and the log says who gave it', async () => {
  const { world, start, nextApproval, settle, call } = await puppetHost();
  const { id } = await start('run: touch made');
  const card = await nextApproval(id);
  const answers = await Promise.allSettled([
    call('approvals.decide', { id: card.id, decision: { verdict: 'deny', message: 'not today' } }),
    call('approvals.decide', { id: card.id, decision: { verdict: 'allow' } }),
  ]);
  expect(answers.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
  await settle(id);
  expect(existsSync(join(world.project, 'made'))).toBe(false);
  expect(await call('approvals.log', { text: 'TODAY' })).toMatchObject([
    { runId: id, summary: 'touch made', outcome: 'denied', by: 'you (window)', message: 'not today' },
  ]);
  expect(await call('approvals.log', { outcome: 'allowed' })).toEqual([]);
});

test('a card left for 12 hours is still answerable, and the wait is not counted as work', async () => {
  vi.useFakeTimers({ shouldAdvanceTime: true, toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { start, nextApproval, decide, settle } = await puppetHost();
  const { id } = await start('run: true');
  await nextApproval(id);
  vi.advanceTimersByTime(12 * 3_600_000);
  await decide(id, { verdict: 'allow' });
  expect((await settle(id)).status).toBe('succeeded');
});

describe('rules', () => {
  test('"Always allow" answers its card, waiting cards and later requests, but not a chained command', async () => {
    const { world, start, run, nextApproval, settle, call } = await puppetHost();
    const [one, two] = [await start('run: expr 1'), await start('run: expr 2', { cwd: world.outside })];
    const [card] = [await nextApproval(one.id), await nextApproval(two.id)];
    expect(await call('rules.offers', { approvalId: card.id })).toContainEqual([{ kind: 'exact', command: 'expr 1' }]);
    const always = {
      approvalId: card.id,
      offer: [allowPrefix('expr').match],
      scope: { kind: 'everywhere' },
      expiresAt: null,
    };
    const [rule] = await call('rules.allowAlways', always);
    expect([(await settle(one.id)).answer, (await settle(two.id)).answer]).toEqual(['done 1', 'done 2']);
    expect((await run('run: expr 3')).status).toBe('succeeded');
    expect((await call('rules.list')).rules).toMatchObject([{ id: rule.id, hits: 2 }]);
    expect((await call('approvals.log', { limit: 1 }))[0]?.by).toContain(`rule ${rule.id}`);

    const chained = await start('run: expr 4 && touch made');
    await nextApproval(chained.id);
    await expect(call('rules.allowAlways', always)).rejects.toThrow();
    await call('rules.revoke', { id: rule.id });
    expect((await call('rules.list')).rules).toEqual([]);
  });

  test('a deny rule beats an allow rule, and both outlast a restart', async () => {
    const before = await puppetHost();
    await before.call('rules.save', { draft: allowPrefix('touch') });
    const deny = await before.call('rules.save', { draft: { ...allowPrefix('touch made'), effect: 'deny' } });
    await before.host.stop();
    const { world, run, call } = await puppetHost(before.world);
    expect((await call('rules.try', { kind: 'command', text: 'touch made', cwd: world.project })).reason).toContain(
      `Denied by rule ${deny.id}`,
    );
    expect(await run('run: touch made')).toMatchObject({ denied: ['touch made'] });
    expect(readdirSync(world.project)).toEqual([]);
  });

  test('reading passes by default, except what a CLI hides, until the setting is off', async () => {
    const { world, run, start, nextApproval, decide, call } = await puppetHost(
      puppetWorld({ allowReading: undefined }),
    );
    const inProject = (name: string) => join(world.project, name);
    const names = ['notes', 'claude', 'codex', 'opencode.key', 'gemini'];
    for (const name of names) world.write(inProject(name), name);
    world.write(inProject('.claude/settings.json'), '{"permissions": {"deny": ["Read(./claude)"]}}');
    const profile = 'default_permissions = "mine"\n[permissions.mine.filesystem.":workspace_roots"]\ncodex = "deny"';
    world.write(join(world.home, '.codex', 'config.toml'), profile);
    world.write(inProject('opencode.json'), '{"permission": {"read": {"*.key": "deny"}}}');
    world.write(inProject('.geminiignore'), '\uFEFF# mine\r\ngemini\r\n');
    const tried = async (name: string) =>
      (await call('rules.try', { kind: 'command', text: `cat ${name}`, cwd: world.project })).verdict;
    expect(await Promise.all(names.map(tried))).toEqual(['allow', 'ask', 'ask', 'ask', 'ask']);

    expect((await run('run: cat notes | head -1')).answer).toBe('done notes');
    const { id } = await start('run: cat claude');
    await nextApproval(id);
    await decide(id, { verdict: 'deny' });
    await call('settings.update', { allowReading: false });
    expect(await tried('notes')).toBe('ask');
  });

  test('the user’s own allow-lists are imported, without what would allow anything', async () => {
    const { world, call } = await puppetHost();
    const permissions = {
      allow: [
        'Bash(npm test:*)',
        'Bash(make)',
        'Bash',
        'Bash(python3 *)',
        'Bash(git commit *)',
        'mcp__tracker',
        'WebFetch(domain:a.test)',
        'Edit',
      ],
      ask: ['Bash(git commit --amend:*)'],
      deny: ['Bash(npm test --update:*)'],
    };
    world.write(join(world.home, '.claude', 'settings.json'), JSON.stringify({ permissions }));
    world.write(join(world.project, '.claude', 'settings.json'), '{"permissions": {"allow": ["Bash(theirs)"]}}');
    const saved = [
      '# prefix_rule(pattern=["old"])',
      'prefix_rule(\r\n  pattern = ["cargo", ["test", \'build\']],\r\n  decision = "allow",\r\n)',
      'prefix_rule(pattern=["bash", "-lc", "a && b"], decision="allow")',
      'prefix_rule(pattern=["bash", "-lc"], decision="allow")',
      'prefix_rule(pattern=["go", VERB])',
    ];
    world.write(join(world.home, '.codex', 'rules', 'default.rules'), saved.join('\n'));

    const entries = await call('rules.importable');
    expect(entries.filter(({ skipped }) => skipped).map(({ text }) => text)).toEqual([
      ...['bash -lc', 'prefix_rule(pattern=["go", VERB])', 'Bash', 'Bash(python3 *)', 'Bash(git commit *)', 'Edit'],
    ]);
    await call('rules.addAll', { drafts: entries.flatMap(({ draft }) => draft ?? []) });
    expect(
      (await call('rules.list')).rules
        .map(describeRule)
        .reverse()
        .map((text) => text.replace(' everywhere', '')),
    ).toEqual([
      ...[
        'Allow commands starting with “cargo test”',
        'Allow commands starting with “cargo build”',
        'Allow exactly “a && b”',
      ],
      ...[
        'Allow commands starting with “npm test”',
        'Allow exactly “make”',
        'Allow every tool of the MCP server tracker',
      ],
      ...['Allow fetching pages from a.test', 'Deny commands starting with “npm test --update”'],
    ]);
    expect((await call('rules.importable')).filter(({ draft }) => draft)).toEqual([]);
  });

  test('three "allow once" options are a question, which no rule answers', async () => {
    const { start, nextApproval, call } = await puppetHost();
    await call('rules.save', { draft: allowPrefix('echo') });
    const options = ['Red', 'Green', 'Blue'].map((name) => ({ optionId: name, name, kind: 'allow_once' }));
    const toolCall = { toolCallId: 'q', kind: 'execute', title: 'echo which', rawInput: { command: 'echo which' } };
    const card = await nextApproval((await start(`request: ${JSON.stringify({ toolCall, options })}`)).id);
    expect(card.request.kind).toBe('question');
    expect(await call('rules.offers', { approvalId: card.id })).toEqual([]);
    await expect(call('approvals.decide', { id: card.id, decision: { verdict: 'allow' } })).rejects.toThrow(
      'a question',
    );
  });
});

test('credentials reach neither the store nor an MCP reply, while the card shows the true command', async () => {
  const world = puppetWorld();
  const shaped = ['sk', 'ant', 'api03', 'Zx9'.repeat(14)].join('-');
  const known = 'correct-horse-7-battery';
  world.env.DEPLOY_TOKEN = known;
  const { start, nextApproval, decide, settle, run, call, host } = await puppetHost(world);
  const { tool } = await mcpClient(world);
  const { id } = await start(
    `drip: key ${shaped} and ${known} end\nrun: echo ${shaped} ${known}\nstderr: ${known}\nexit: 3`,
  );
  expect((await nextApproval(id)).request).toMatchObject({ command: `echo ${shaped} ${known}` });
  const waiting = await tool('wait_for_completion', { id, timeoutMs: 0 });
  expect(waiting.pendingApprovals).toHaveLength(1);
  expect(await call('approvals.summaries')).toMatchObject([{ summary: 'echo [redacted] [redacted]' }]);
  expect((await run(`exec: ${inTerminal('approvals')}`, { cwd: world.outside })).answer).toContain(
    'echo [redacted] [redacted]',
  );
  await decide(id, { verdict: 'allow' });
  await settle(id);
  const output = await tool('read_output', { id });
  expect(output.text).toMatch(/^key \S+ and \S+ end$/m);
  const replies = JSON.stringify([
    waiting,
    output,
    await tool('wait_for_completion', { id }),
    await tool('list_terminals'),
  ]);
  await host.stop();
  const files = readdirSync(world.dataFolder, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
  expect(stored).toContain('drip: key');
  for (const secret of [shaped.slice(-20), known]) expect(replies + stored).not.toContain(secret);
});

test('a message that pauses is shown to its last letter', async () => {
  const { start, events } = await puppetHost();
  const { id } = await start('say: Running the tests\nhang:');
  const said = async () => (await events(id)).map((event) => (event.type === 'text' ? event.text : '')).join('');
  await expect.poll(said).toBe('Running the tests');
});
