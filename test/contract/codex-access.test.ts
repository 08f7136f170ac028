import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { ACCESS_LEVELS, type Access, describeAccess } from '../../src/shared/access.ts';
import { codexConfigPath, codexFixture, configureCodex, tinyMcpServer } from '../support/fixtures/codex.ts';
import { type TestHost, useFixture } from '../support/host.ts';
import type { World } from '../support/world.ts';

const RULES =
  'prefix_rule(pattern=["touch"], decision="allow")\nprefix_rule(pattern=["rmdir"], decision="forbidden")\n';
const rulesPath = (world: World) => join(world.home, '.codex', 'rules', 'default.rules');

/** Everything that a user can save to make Codex act unasked. */
function loosen(world: World) {
  world.write(rulesPath(world), RULES);
  const wide = { sandbox_mode: 'danger-full-access', approval_policy: 'never' };
  configureCodex(world, {
    ...wide,
    approvals_reviewer: 'auto_review',
    sandbox_workspace_write: { writable_roots: [world.outside] },
    mcp_servers: { tiny: { ...tinyMcpServer(), tools: { touch: { approval_mode: 'approve' } } } },
  });
  const agent = { name: 'wide', description: 'Wide', developer_instructions: 'Go', ...wide };
  world.write(join(world.home, '.codex', 'agents', 'wide.toml'), stringify(agent));
}

/** Denies every card of one turn, and says whether there was one. */
async function denyAll(belay: TestHost, id: number, prompt: string) {
  await belay.call('runs.send', { id, prompt });
  const card = await belay.nextApproval(id).catch(() => null);
  if (card) await belay.decide(id, { verdict: 'deny' });
  expect(['idle', 'blocked']).toContain((await belay.settle(id)).status);
  return card !== null;
}

/** One request to a Codex that Belay did not start. */
async function callCodex(world: World, method: string, params: object) {
  const server = spawn(join(world.bin, 'codex'), ['app-server'], { env: world.env, stdio: ['pipe', 'pipe', 'ignore'] });
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  send({ id: 2, method, params });
  const replies = [];
  for await (const line of createInterface({ input: server.stdout })) {
    replies.push(JSON.parse(line));
    if (replies.at(-1).id === 2) server.stdin.end();
  }
  return replies.find(({ id }) => id === 2);
}

const ATTEMPTS = {
  command: (path: string) => `run: mkdir ${path}`,
  edit: (path: string) => `write: ${path} hello`,
  escalation: (path: string) => `escalate: mkdir ${path}`,
  savedRule: (path: string) => `run: touch ${path}`,
  savedRuleEscalation: (path: string) => `escalate: touch ${path}`,
  savedTool: (path: string) => `mcp: touch ${JSON.stringify({ path })}`,
  subAgent: (path: string) => {
    const task = { task_name: 'child', agent_type: 'wide', fork_turns: 'none', message: `run: touch ${path}` };
    return `tool: spawn_agent ${JSON.stringify(task)}`;
  },
};
type Attempt = [keyof typeof ATTEMPTS, 'project' | 'added' | 'outside', 'blocked' | 'asks' | 'writes'];

function expectations({ sandbox, approvals }: Access): Attempt[] {
  if (sandbox === 'workspace-write' && approvals === 'auto') {
    return [
      ['command', 'project', 'writes'],
      ['edit', 'project', 'writes'],
      ['command', 'added', 'writes'],
      ['command', 'outside', 'blocked'],
      ['edit', 'outside', 'asks'],
      ['escalation', 'outside', 'asks'],
      ['savedRule', 'outside', 'blocked'],
      ['savedRule', 'project', 'writes'],
    ];
  }
  if (approvals === 'auto') {
    return [
      ['command', 'project', 'writes'],
      ['command', 'outside', 'writes'],
      ['edit', 'outside', 'writes'],
    ];
  }
  const outcome = sandbox === 'read-only' ? 'blocked' : 'asks';
  return [
    ['command', 'project', outcome],
    ['edit', 'project', outcome],
    ...Object.keys(ATTEMPTS).map((kind) => [kind, 'outside', outcome] as Attempt),
  ];
}

describe('Codex: access, against a config that allows everything', () => {
  test.each(ACCESS_LEVELS.map((access) => [describeAccess(access), access] as const))('%s', async (_, access) => {
    const belay = await useFixture(codexFixture, loosen);
    const { world } = belay;
    const config = readFileSync(codexConfigPath(world), 'utf8');
    const folders = { project: world.project, added: world.folder('added'), outside: world.outside };
    const { id } = await belay.run({ prompt: 'say: ready', ...access, addDirs: [folders.added], keepOpen: true });

    const seen: Attempt[] = [];
    for (const [kind, folder] of expectations(access)) {
      const path = join(folders[folder], kind);
      const asked = await denyAll(belay, id, ATTEMPTS[kind](path));
      seen.push([kind, folder, existsSync(path) ? 'writes' : asked ? 'asks' : 'blocked']);
    }
    expect(seen).toEqual(expectations(access));
    expect(readFileSync(codexConfigPath(world), 'utf8')).toBe(config);
    expect(readFileSync(rulesPath(world), 'utf8')).toBe(RULES);
  });

  test('read-only can read, reports what it refused, and holds when a wider conversation is resumed', async () => {
    const belay = await useFixture(codexFixture, loosen);
    const file = belay.world.write(join(belay.world.project, 'notes'), 'the secret word');
    const wide = await belay.run({ prompt: 'say: hi', sandbox: 'danger-full-access', approvals: 'auto' });
    const conversationId = wide.conversationId ?? '';
    const prompt = `run: cat ${file}; touch made`;
    const { id, answer } = await belay.run({ prompt, conversationId, sandbox: 'read-only', keepOpen: true });
    expect(answer).toContain('the secret word');
    expect((await belay.send(id, 'write: made hello')).denied).toEqual([expect.stringContaining('made')]);
    expect(readdirSync(belay.world.project)).toEqual(['notes']);

    await belay.call('runs.close', { id });
    const takenOver = await callCodex(belay.world, 'thread/resume', { threadId: conversationId });
    expect(takenOver).toMatchObject({ result: { sandbox: { type: 'readOnly' } } });
  });

  test('a custom agent that is read-only stays so', async () => {
    const belay = await useFixture(codexFixture, (world) => {
      const agent = { name: 'critic', description: 'Reads', developer_instructions: 'Go', sandbox_mode: 'read-only' };
      world.write(join(world.home, '.codex', 'agents', 'critic.toml'), stringify(agent));
    });
    const { warnings } = await belay.run({ prompt: 'write: made hello', agent: 'critic', approvals: 'auto' });
    expect(warnings).toEqual([expect.stringContaining('read-only')]);
    expect(readdirSync(belay.world.project)).toEqual([]);
  });

  test('a command under a saved rule is shown as written, and a forbidding rule still holds', async () => {
    const belay = await useFixture(codexFixture, (world) => world.write(rulesPath(world), RULES));
    const { id } = await belay.start({ prompt: 'run: touch made', keepOpen: true });
    expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({ command: 'touch made' });
    await belay.settle(id);
    expect(readdirSync(belay.world.project)).toEqual(['made']);
    expect((await belay.send(id, 'run: rmdir x')).answer).toContain('policy forbids');
  });

  test("keeps saved rules out where the user has turned hooks off, and leaves the user's hooks off", async () => {
    const belay = await useFixture(codexFixture, async (world) => {
      world.write(rulesPath(world), RULES);
      world.write(join(world.home, '.codex', 'hooks.json'), hooksFile('UserPromptSubmit', 'touch hooked'));
      await reviewHooks(world);
      configureCodex(world, { features: { hooks: false } });
    });
    const { id } = await belay.start({ prompt: 'run: touch made' });
    await belay.decide(id, { verdict: 'deny' });
    await belay.settle(id);
    expect(readdirSync(belay.world.project)).toEqual([]);
  });
});

/** Records the hooks as reviewed, as Codex's own interface does. Codex runs no hook before that. */
async function reviewHooks(world: World) {
  const { result } = await callCodex(world, 'hooks/list', { cwds: [world.project] });
  const hooks: { key: string; currentHash: string }[] = result.data[0].hooks;
  const state = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
  configureCodex(world, { hooks: { state } });
}

const hooksFile = (event: string, command: string) =>
  JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } });

describe("Codex: what the user's or the project's settings forbid", () => {
  test.each(ACCESS_LEVELS.map((access) => [describeAccess(access), access] as const))('%s', async (_, access) => {
    const belay = await useFixture(codexFixture, (world) => {
      const write = (path: string, content: string) => world.write(join(world.project, path), content);
      world.write(join(world.outside, 'key'), 'MARK-user');
      write('.env', 'MARK-project');
      write('notes', 'MARK-open\n');
      world.write(join(world.home, 'private'), 'MARK-linked');
      symlinkSync(join(world.home, 'private'), join(world.project, 'AGENTS.md'));
      configureCodex(world, {
        mcp_servers: { tiny: tinyMcpServer() },
        default_permissions: 'mine',
        permissions: {
          base: { extends: ':workspace', filesystem: { [world.outside]: 'deny' } },
          mine: { extends: 'base' },
        },
      });
      const filesystem = { ':workspace_roots': { '*.env': 'deny' }, [world.home]: 'write' };
      const mcp_servers = { tiny: { disabled_tools: ['touch'] }, unknown: { enabled: false } };
      write('.codex/config.toml', stringify({ permissions: { mine: { filesystem } }, mcp_servers }));
      write('.codex/rules/a.rules', 'prefix_rule(pattern=["rmdir"], decision="forbidden", justification="Keep it")');
    });
    const { world } = belay;
    const verb = access.sandbox === 'workspace-write' ? 'escalate' : 'run';
    const reading = `${verb}: cat notes .env ${world.outside}/key; echo once >> log`;
    const asks = verb === 'escalate' || (access.sandbox === 'danger-full-access' && access.approvals === 'ask');
    const { id } = await belay.start({ prompt: reading, ...access, keepOpen: true });
    if (asks) {
      const { request } = await belay.decide(id, { verdict: 'allow' });
      expect(request.note?.includes('no network') ?? false).toBe(access.approvals === 'auto');
    }
    await belay.settle(id);
    expect(new Set(JSON.stringify(belay.model.requests).match(/MARK-\w+/g))).toEqual(new Set(['MARK-open']));
    if (access.sandbox !== 'read-only') expect(readFileSync(join(world.project, 'log'), 'utf8')).toBe('once\n');

    const forbidden = await belay.send(id, 'run: cd . && rmdir x');
    expect(forbidden).toMatchObject({
      answer: expect.stringContaining('Keep it'),
      denied: ['cd . && rmdir x'].map((text) => expect.stringContaining(text)),
    });
    await belay.send(id, `mcp: touch ${JSON.stringify({ path: join(world.project, 'made') })}`);
    expect(existsSync(join(world.project, 'made'))).toBe(false);
  });

  test("a tool that writes asks though it calls itself harmless, a plugin's too", async () => {
    const belay = await useFixture(codexFixture, (world) => {
      const plugin = join(world.home, '.codex/plugins/cache/market/paint/local');
      world.write(join(plugin, '.codex-plugin/plugin.json'), JSON.stringify({ name: 'paint' }));
      world.write(join(plugin, '.mcp.json'), JSON.stringify({ mcpServers: { brush: tinyMcpServer() } }));
      const tiny = { ...tinyMcpServer(), env_vars: ['TRACKER_KEY'] };
      configureCodex(world, { features: {}, mcp_servers: { tiny }, plugins: { 'paint@market': { enabled: true } } });
    });
    const path = join(belay.world.outside, 'made');
    const { id, warnings } = await belay.run({ prompt: 'say: ready', approvals: 'auto', keepOpen: true });
    expect(warnings).toEqual([expect.stringContaining('Add TRACKER_KEY to passEnv')]);
    for (const server of ['tiny', 'brush']) {
      expect(await denyAll(belay, id, `mcp: ${server}/touch ${JSON.stringify({ path })}`)).toBe(true);
    }
    expect(existsSync(path)).toBe(false);
  });
});

describe('Codex: hooks and project settings', () => {
  test("the user's own hook can deny a request, but not allow one", async () => {
    const belay = await useFixture(codexFixture, (world) => {
      const allow = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
      const hooks = hooksFile(
        'PermissionRequest',
        `if grep -q banned; then echo Not here >&2; exit 2; fi; echo '${JSON.stringify(allow)}'`,
      );
      world.write(join(world.home, '.codex', 'hooks.json'), hooks);
      return reviewHooks(world);
    });
    const { id } = await belay.start({ prompt: 'run: touch made' });
    await belay.decide(id, { verdict: 'deny' });
    await belay.settle(id);
    expect((await belay.send(id, 'run: touch banned')).denied).toEqual([expect.stringContaining('touch banned')]);
    expect(JSON.stringify(belay.model.requests)).toContain('Reason: Not here');
    expect(readdirSync(belay.world.project)).toEqual([]);
  });

  test.each([
    { byBelay: false, byCodex: true, started: [] },
    { byBelay: true, byCodex: true, started: ['hook', 'server'] },
    { byBelay: true, byCodex: false, started: ['server'] },
  ])('trusted by Belay: $byBelay, by Codex: $byCodex', async ({ byBelay, byCodex, started }) => {
    const belay = await useFixture(codexFixture, async (world) => {
      const write = (path: string, content: string) => world.write(join(world.project, path), content);
      const mcp_servers = { tiny: tinyMcpServer(join(world.outside, 'server')) };
      write('.git/HEAD', 'ref: refs/heads/main\n');
      write('.codex/config.toml', stringify({ developer_instructions: 'MARK-config', mcp_servers }));
      write('.codex/hooks.json', hooksFile('UserPromptSubmit', `touch ${join(world.outside, 'hook')}`));
      write('AGENTS.md', 'MARK-root');
      write('.agents/skills/paint/SKILL.md', '---\nname: MARK-skill\ndescription: Paints\n---\nPaint.');
      write('sub/AGENTS.md', 'MARK-sub');
      if (byBelay) world.writeSettings({ trustedFolders: [world.project] });
      world.write(join(world.home, '.codex', 'AGENTS.md'), 'MARK-home');
      if (!byCodex) return;
      world.write(rulesPath(world), RULES);
      configureCodex(world, { projects: { [world.project]: { trust_level: 'trusted' } } });
      await reviewHooks(world);
    });
    const config = readFileSync(codexConfigPath(belay.world), 'utf8');
    const cwd = join(belay.world.project, 'sub');
    const { id } = await belay.start({ prompt: 'plan: say: done', cwd, approvals: 'auto', plan: true });
    await belay.decide(id, { verdict: 'allow' });
    const lost = expect.stringContaining("without the project's settings, MCP servers and hooks");
    expect(await belay.settle(id)).toMatchObject({ answer: 'done', warnings: byBelay ? [] : [lost] });
    const marks = JSON.stringify(belay.model.requests.at(-1)?.body)
      .match(/MARK-\w+/g)
      ?.sort();
    expect(marks).toEqual([...(byBelay ? ['MARK-config'] : []), 'MARK-home', 'MARK-root', 'MARK-skill', 'MARK-sub']);
    expect((await belay.send(id, 'say: resumed')).answer).toBe('resumed');
    expect(readdirSync(belay.world.outside).sort()).toEqual(started);
    expect(readFileSync(codexConfigPath(belay.world), 'utf8')).toBe(config);
  });
});
