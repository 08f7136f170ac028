import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LACKS_SANDBOX, tool, useClaude, userSettings } from '../support/fixtures/claude-test.ts';
import type { World } from '../support/world.ts';

const AUTO = { sandbox: 'workspace-write', approvals: 'auto' } as const;

function writeAll({ project, write }: World, files: Record<string, string | object>) {
  for (const [name, content] of Object.entries(files))
    write(join(project, name), typeof content === 'string' ? content : JSON.stringify(content));
}

test.each([
  ['read-only', { sandbox: 'read-only' }, true],
  ['untrusted', LACKS_SANDBOX ? { sandbox: 'read-only' } : AUTO, false],
] as const)('%s: what the project forbids stays forbidden', async (_, access, trusted) => {
  const belay = await useClaude((world) => {
    world.project = world.folder('home', 'my [app]');
    if (trusted) world.writeSettings({ trustedFolders: [world.project] });
    writeAll(world, {
      '.claude/settings.json':
        '\ufeff{\r\n// Ours\r\n"permissions": {"deny": ["Read(./.env)", 7, "not a rule(("],},\r\n}',
      '.claude/settings.local.json': {
        permissions: { deny: ['Read(/keys/**)', 'Bash(echo banned*)'] },
        sandbox: { filesystem: { denyRead: ['vault'] }, network: { deniedDomains: ['not a host!'] } },
      },
      '.env': 'first hidden',
      'keys/a.txt': 'second hidden',
      'vault/a.txt': 'third hidden',
      'open.txt': 'in the open',
    });
  });
  const reads = ['.env', 'keys/a.txt', 'open.txt'].map((name) => tool('Read', { file_path: name }));
  const search = tool('Grep', { pattern: 'first|second', output_mode: 'content' });
  const commands = ['run: cat .e* k*/* v*/*', 'run: echo banned $((6 * 7))th'];
  const run = await belay.run({ prompt: [...reads, search, ...commands, 'say: Done.'].join('\n'), ...access });
  expect(run).toMatchObject({ answer: 'Done.', error: null });
  expect(belay.sent()).toContain('in the open');
  expect(belay.sent().match(/\w+ hidden\b(?=\\n|"|second|third)|banned 42th/g)).toBeNull();
});

test.skipIf(LACKS_SANDBOX)(
  "a user's ban on leaving the sandbox holds, and the reply names the write that was blocked",
  async () => {
    const belay = await useClaude((world) => userSettings(world, { sandbox: { allowUnsandboxedCommands: false } }));
    const target = join(belay.world.outside, 'x');
    const leave = tool('Bash', { command: `touch ${target}`, dangerouslyDisableSandbox: true });
    const run = await belay.run({ prompt: `run: touch ${target}; echo done\n${leave}\nsay: Done.`, ...AUTO });
    expect(run.denied).toEqual([`touch ${target}`]);
    expect(run.warnings).toContainEqual(expect.stringMatching(/sandbox blocked a write by `touch .*; echo done`/));
    expect(belay.existing(target)).toEqual([]);
  },
);

test("an untrusted project's rules and skills load as text, and the run says what it goes without", async () => {
  const belay = await useClaude((world) => {
    const server = { command: 'true', env: { KEY: `$\{TRACKER_KEY}`, AT: `$\{HOME}`, MODE: `$\{UNSET:-fast}` } };
    world.write(join(world.home, '.claude.json'), JSON.stringify({ mcpServers: { tracker: server } }));
    world.write(join(world.home, '.claude', 'skills', 'mine', 'SKILL.md'), '---\ndescription: My own skill\n---\nGo.');
    world.env.TRACKER_KEY = 'made-up';
    writeAll(world, {
      'AGENTS.md': 'Agents rule.',
      '.claude/rules/style/tabs.md': 'Indent with tabs.',
      '.claude/rules/api.md': '---\r\npaths:\r\n  - "api/**"\r\n---\r\nOnly for the API.',
      '.claude/rules/old.md': 'Excluded rule.',
      '.claude/skills/release/SKILL.md': '---\ndescription: Releases: cut one\n---\n!`touch ran`',
      '.claude/skills/deploy/SKILL.md': '---\ndescription: Deploys it\ndisable-model-invocation: true\n---\nGo.',
      '.claude/settings.json': { hooks: { Stop: [] }, claudeMdExcludes: ['**/old.md'] },
      '.mcp.json': {},
    });
    symlinkSync(world.write(join(world.outside, 'x.md'), 'Linked rule.'), join(world.project, '.claude/rules/x.md'));
  });
  const { warnings } = await belay.run({ prompt: 'say: hi' });
  const loaded = ['Agents rule.', 'Indent with tabs.', 'api.md: api/**', 'SKILL.md: Releases: cut one', 'My own skill'];
  expect(loaded.filter((text) => !belay.sent().includes(text))).toEqual([]);
  expect(belay.sent().match(/Only for the API|Excluded rule|Linked rule|Deploys it/g)).toBeNull();
  expect(warnings).toEqual([
    expect.stringMatching(/without the project's hooks and MCP servers\..*trustedFolders/),
    expect.stringMatching(/"tracker" uses TRACKER_KEY, which .* passEnv/),
  ]);
});

test('a conversation goes on in its renamed folder', async () => {
  const belay = await useClaude();
  const { project, home } = belay.world;
  const first = await belay.run({ prompt: 'say: Before the move.' });
  const cwd = join(home, 'renamed');
  renameSync(project, cwd);
  const run = await belay.run({ prompt: 'say: After.', conversationId: first.conversationId ?? '', cwd });
  expect(run).toMatchObject({ status: 'succeeded', conversationId: first.conversationId });
  expect(JSON.stringify(belay.model.requests.at(-1))).toContain('Before the move.');
});

test("a project's ask rule holds a command for a person, though it only reads", async () => {
  const belay = await useClaude((world) => {
    writeAll(world, { '.claude/settings.json': { permissions: { ask: ['Bash(cat:*)'] } }, 'a.txt': 'text' });
    userSettings(world, { permissions: { ask: ['Bash(git push *)'] } });
  });
  const { id } = await belay.start({ prompt: 'run: ls\nrun: cat a.txt' });
  const { request } = await belay.decide(id, { verdict: 'allow' });
  expect(request).toMatchObject({ command: 'cat a.txt', personOnly: true });
  expect((await belay.settle(id)).answer).toBe('text');
});

test('settings that are damaged, and so may forbid anything, fail the run by name', async () => {
  const belay = await useClaude((world) => writeAll(world, { '.claude/settings.json': '{"permissions": {"deny": [' }));
  const { error } = await belay.run({ prompt: 'say: Ready.' });
  expect([error?.message, belay.model.requests]).toEqual([
    expect.stringMatching(/settings\.json forbids: .* line 1/),
    [],
  ]);
});
