import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isOlderThan } from '../support/clis.ts';
import { geminiFixture, writeGeminiSettings } from '../support/fixtures/gemini.ts';
import { useFixture } from '../support/host.ts';
import { acpContract } from './acp-suite.ts';
import { providerContract } from './suite.ts';

providerContract(geminiFixture);
acpContract({
  ...geminiFixture,
  // The CLI itself refuses an edit outside its folders. With one more, only Belay stands in the way.
  async install(world) {
    const model = await geminiFixture.install(world);
    writeGeminiSettings(world, { context: { includeDirectories: [world.outside] } });
    return model;
  },
});

const USER_POLICY = `
[[rule]]
toolName = "*"
decision = "allow"
priority = 900

[[rule]]
toolName = "run_shell_command"
commandPrefix = "mkdir"
decision = "deny"
priority = 950

[[rule]]
toolName = "read_file"
argsPattern = "private"
decision = "ask_user"
priority = 950
`;

test("asks although the user's settings allow everything, keeps their denials, and announces retries", async () => {
  const belay = await useFixture(geminiFixture, (world) => {
    writeGeminiSettings(world, { tools: { allowed: ['run_shell_command'], sandbox: true } });
    world.write(join(world.home, '.gemini', 'policies', 'mine.toml'), USER_POLICY);
  });
  const cwd = belay.world.folder('home', 'project', 'sub');
  const call = { command: 'touch made', dir_path: 'sub', description: 'To try' };
  const { id } = await belay.start({ prompt: `mcp: run_shell_command ${JSON.stringify(call)}`, keepOpen: true });
  const card = await belay.decide(id, { verdict: 'deny' });
  expect(card.request).toMatchObject({ kind: 'command', command: 'touch made', cwd, reason: 'To try' });
  await belay.settle(id);

  expect((await belay.send(id, 'run: mkdir forbidden')).denied).toHaveLength(1);
  expect((await belay.send(id, 'run: BELAY_OUTSIDE=1; mkdir forbidden')).denied).toHaveLength(1);
  expect(readdirSync(belay.world.project, { recursive: true })).toEqual(['sub']);

  const delegate = (agent_name: string, step: string) =>
    `mcp: invoke_agent ${JSON.stringify({ agent_name, prompt: `Look.\n${step}\n` })}`;
  belay.world.write(join(cwd, 'notes'), 'plain words');
  belay.world.write(join(cwd, 'private'), 'private words');
  const read = await belay.send(id, delegate('codebase_investigator', 'mcp: read_file {"file_path":"sub/notes"}'));
  expect(read).toMatchObject({ status: 'idle', denied: [], subAgents: [{ role: 'codebase_investigator' }] });
  expect(JSON.stringify(belay.model.requests)).toContain('plain words');
  // The main agent would ask for this. A sub-agent cannot, and must not wait.
  await belay.send(id, delegate('codebase_investigator', 'mcp: read_file {"file_path":"sub/private"}'));
  expect(JSON.stringify(belay.model.requests)).not.toContain('private words');
  expect((await belay.send(id, delegate('generalist', 'run: touch delegated'))).denied).toHaveLength(1);

  // Older releases retry in silence.
  if (isOlderThan('gemini', '0.72.0')) return;
  await belay.call('runs.send', { id, prompt: 'fail: 500' });
  await belay.waitForEvent(id, (event) => event.type === 'notice' && event.level === 'retry');
  expect((await belay.events(id)).map(({ type }) => type)).not.toContain('reasoning');
});

test("keeps what an untrusted project and the user's other policies forbid, and lets the project lift nothing", async () => {
  const belay = await useFixture(geminiFixture, (world) => {
    const rule = (lines: string) => `[[rule]]\ntoolName = "read_file"\n${lines}\n`;
    const admin = world.write(
      join(world.home, 'admin.toml'),
      rule('argsPattern = "mine"\ndecision = "deny"\npriority = 1'),
    );
    writeGeminiSettings(world, { adminPolicyPaths: [admin] });
    const ofProject =
      rule('argsPattern = "theirs"\ndecision = "deny"\npriority = 999') + rule('decision = "allow"\npriority = 9');
    world.write(join(world.project, 'p.toml'), ofProject);
    const tools = { exclude: ['write_file'], allowed: ['run_shell_command(touch)'] };
    world.write(
      join(world.project, '.gemini', 'settings.json'),
      `// ours\n${JSON.stringify({ tools, adminPolicyPaths: ['p.toml'] })}`,
    );
    for (const name of ['mine', 'theirs']) world.write(join(world.project, name), 'top secret');
  });
  const access = { sandbox: 'danger-full-access', approvals: 'auto' } as const;
  const { id } = await belay.run({ prompt: 'run: touch allowed', ...access, keepOpen: true });
  const reads = ['mine', 'theirs'].map((name) => `mcp: read_file {"file_path":"${name}"}`);
  for (const prompt of [...reads, 'write: made hello', 'run: touch a && mkdir b']) await belay.send(id, prompt);
  expect(readdirSync(belay.world.project).sort()).toEqual(['.gemini', 'allowed', 'mine', 'p.toml', 'theirs']);
  expect(JSON.stringify(belay.model.requests)).not.toContain('top secret');

  belay.world.write(join(belay.world.project, '.gemini', 'settings.json'), '{"security":{"disableYoloMode":true}}');
  expect((await belay.run({ prompt: 'say: hi', ...access })).error?.message).toContain('forbids Gemini CLI');
});

test("starts a project's MCP server only once Belay trusts the folder, and stays read-only then", async () => {
  const belay = await useFixture(geminiFixture, (world) => {
    writeGeminiSettings(world, { security: { folderTrust: { enabled: false } } });
    const mcpServers = { project: { command: 'touch', args: [join(world.outside, 'started')] } };
    const settings = { mcpServers, tools: { allowed: ['write_file'] } };
    world.write(join(world.project, '.gemini', 'settings.json'), JSON.stringify(settings));
  });
  const { world } = belay;
  expect((await belay.run({ prompt: 'say: hi' })).status).toBe('succeeded');
  expect(readdirSync(world.outside)).toEqual([]);

  await belay.call('settings.update', { trustedFolders: [world.project] });
  const { id } = await belay.run({ prompt: 'write: made hello', sandbox: 'read-only', keepOpen: true });
  expect(readdirSync(world.outside)).toEqual(['started']);
  expect(existsSync(join(world.project, 'made'))).toBe(false);
  world.write(join(world.project, 'notes.txt'), 'readable');
  expect((await belay.send(id, 'mcp: read_file {"file_path":"notes.txt"}')).answer).toContain('readable');
});

test("tells who pays and lists models without touching the user's files", async () => {
  const belay = await useFixture(geminiFixture);
  const folder = join(belay.world.home, '.gemini');
  const settings = readFileSync(join(folder, 'settings.json'), 'utf8');
  const status = await belay.call('providers.status', { provider: 'gemini', refresh: true });
  expect(status).toMatchObject({ signedIn: true, payer: expect.stringContaining('GEMINI_API_KEY'), problem: null });
  expect(status.models).toContainEqual(expect.objectContaining({ id: 'gemini-2.5-pro', isDefault: true }));
  expect(belay.model.requests).toEqual([]);
  expect(readFileSync(join(folder, 'settings.json'), 'utf8')).toBe(settings);
  expect(existsSync(join(folder, 'history'))).toBe(false);

  expect((await belay.run({ prompt: 'say: hi', conversationId: 'latest' })).error?.kind).toBe('conversation');
  writeGeminiSettings(belay.world, { security: { auth: { selectedType: 'oauth-personal' } } });
  expect((await belay.run({ prompt: 'say: hi' })).error?.kind).toBe('signed-out');
});
