import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeWorld } from '../../../../test/support/world.ts';
import { type Access, ASK_FIRST, READ_ONLY } from '../../../shared/access.ts';
import type { RunOptions } from '../../../shared/run.ts';
import { localFiles } from '../../machines/local-machine.ts';
import { chooseRoute } from './route.ts';

const SANDBOXED: Access = { sandbox: 'workspace-write', approvals: 'auto' };
const UNRESTRICTED: Access = { sandbox: 'danger-full-access', approvals: 'auto' };
const SETTINGS = '.gemini/antigravity-cli/settings.json';
const HOOK = '{"gate":{"PreToolUse":[{"matcher":"*","hooks":[]}]}}';

function useHome(files: Record<string, string> = {}) {
  const world = makeWorld();
  onTestFinished(() => world.dispose());
  for (const [path, content] of Object.entries(files)) world.write(join(world.home, path), content);
  const route = (more: Partial<RunOptions> = {}, { version = '1.5.17', trusted = false, cwd = world.project } = {}) =>
    chooseRoute({
      cwd,
      trusted,
      cli: { home: world.home, env: world.env, version, machine: { files: localFiles } },
      options: { access: ASK_FIRST, plan: false, addDirs: [], slashCommands: false, ...more },
    }).then(({ transport }) => transport);
  return { world, route };
}

test('uses ACP from 1.5.0, unless the run needs what it lacks', async () => {
  const { world, route } = useHome();
  expect(await route({}, { version: '1.5.0' })).toBe('acp');
  expect(await route({}, { version: '1.4.12' })).toBe('hook');
  expect(await route({ access: UNRESTRICTED }, { version: '1.4.12' })).toBe('open');
  expect(await route({ access: UNRESTRICTED, plan: true }, { version: '1.4.12' })).toBe('hook');
  for (const more of [
    { project: 'p' },
    { newProject: true },
    { slashCommands: true },
    { access: SANDBOXED, plan: true },
  ]) {
    expect(await route(more)).toBe('hook');
  }
  expect(await route({}, { cwd: world.folder('tmp', 'project') })).toBe('hook');
});

test.each([
  [SETTINGS, '\ufeff{\r\n// mine\r\n"permissions":{"allow":["command(git)",]}}', 'hook'],
  [SETTINGS, '{"permissions":{"allow":["read_file(/etc)"],"deny":["command(rm)"]}}', 'acp'],
  [SETTINGS, '{"enableTerminalSandbox":true}', 'hook'],
  [SETTINGS, '', 'acp'],
  ['.gemini/config/projects/p.json', '{"grants":{"allow":["write_file(*)"]}}', 'hook'],
  ['.gemini/config/agents/a.md', '---\r\nname: a\r\ncommandExecutionPolicy: auto\r\n---\r\n', 'hook'],
  ['.gemini/config/hooks.json', '{"off":{"enabled":false,"PreToolUse":[{}]},"log":{"Stop":[{}]}}', 'acp'],
  ['project/.agents/skills/a/SKILL.md', 'Words', 'acp'],
])('with %s as %j, takes %s', async (path, content, transport) => {
  expect(await useHome({ [path]: content }).route({ access: READ_ONLY })).toBe(transport);
});

test.each([
  [SETTINGS, '{"toolPermission":"always-proceed"}'],
  [SETTINGS, '{"toolPermission":"proceed-in-sandbox"}'],
  [SETTINGS, '{"toolPermission":'],
  ['.gemini/config/hooks.json', HOOK],
  ['.gemini/config/plugins/p/hooks.json', HOOK],
  ['project/.agents/hooks.json', HOOK],
])('with %s as %s, refuses to promise read-only or asking, and names the file', async (path, content) => {
  const { world, route } = useHome({ [path]: content });
  for (const access of [READ_ONLY, ASK_FIRST]) {
    await expect(route({ access }, { trusted: true })).rejects.toThrow(join(world.home, path));
  }
  expect(await route({ access: UNRESTRICTED }, { trusted: true })).toBe('acp');
});

test("refuses an untrusted repository's own servers, from a subfolder too", async () => {
  const { world, route } = useHome({ 'project/.git/HEAD': '', 'project/_agents/mcp_config.json': '{}' });
  const cwd = world.folder('home', 'project', 'src');
  await expect(route({ access: UNRESTRICTED }, { cwd })).rejects.toThrow(/mcp_config\.json.*Trust/);
  expect(await route({}, { cwd, trusted: true })).toBe('acp');
});
