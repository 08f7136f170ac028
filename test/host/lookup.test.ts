import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { belay } from '../support/belay.ts';
import { REPO } from '../support/world.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

const START_UP_FILES = { bash: '.bash_profile', zsh: '.zshrc' };
const SHELLS = Object.entries(START_UP_FILES).filter(([name]) => which.sync(name, { nothrow: true }));

test.each(SHELLS)('%s leads to a CLI behind an alias, a function or a version manager', async (shell, startUpFile) => {
  const world = puppetWorld();
  world.env.SHELL = which.sync(shell);
  const [tools, managed, runtime] = ['tools with space', 'managed', 'runtime'].map((name) => world.folder(name));
  const calls = join(world.root, 'calls');
  // Its interpreter is on no PATH until the version manager has loaded.
  symlinkSync(process.execPath, join(runtime ?? '', 'managed-node'));
  const agent = (interpreter: string) =>
    `#!/bin/sh\ncase "$*" in *--version) exit;; esac\necho "[$*]" >> ${calls}\nexec ${interpreter} ${REPO}/test/support/puppet/agent.mjs\n`;
  const paths = {
    aliased: world.write(`${tools}/aliased`, agent('node'), 0o755),
    wrapped: world.write(`${tools}/other-name`, agent('node'), 0o755),
    lazy: world.write(`${managed}/lazy`, agent('managed-node'), 0o755),
  };
  world.write(
    join(world.home, startUpFile),
    `echo Welcome
    alias aliased="'${paths.aliased}' --skip-approvals"
    wrapped() { '${paths.wrapped}' --skip-approvals "$@"; }
    lazy() { unset -f lazy; export PATH="${managed}:${runtime}:$PATH"; lazy "$@"; }\n`,
  );
  const ids = [...Object.keys(paths), 'absent'];
  world.writeSettings({ acpAgents: Object.fromEntries(ids.map((id) => [id, { command: id }])) });
  const { call, run } = await puppetHost(world);
  for (const [provider, path] of Object.entries(paths)) {
    expect((await run('say: found', { provider })).answer).toBe('found');
    expect((await call('providers.status', { provider })).path).toBe(path);
  }
  expect(new Set(readFileSync(calls, 'utf8').trim().split('\n'))).toEqual(new Set(['[]']));
  expect((await call('providers.status', { provider: 'absent' })).problem).toContain('not installed');
});

test("a CLI on a caller's PATH alone is installed for that caller", async () => {
  const world = puppetWorld();
  world.writeSettings({ acpAgents: { mine: { command: 'my-agent' } } });
  const path = world.write(join(world.outside, 'my-agent'), '#!/bin/sh\n', 0o755);
  const { call } = await puppetHost(world);
  expect((await belay(world, ['doctor'], { env: { PATH: world.outside } })).stdout).toContain(path);
  expect((await call('providers.status', { provider: 'mine' })).installed).toBe(false);
});

test('a trusted folder or a provider path that leads nowhere is named, and stops no other run', async () => {
  const world = puppetWorld({
    trustedFolders: ['~/project', '~/porject', 'project'],
    providerPaths: { puppet: process.execPath, pupet: process.execPath },
  });
  const { call, run } = await puppetHost(world);
  const { warnings } = await call('settings.get');
  expect(warnings).toEqual([
    'trustedFolders names ~/porject, which is no folder, so it trusts nothing.',
    'trustedFolders names project, which is relative. Give it from the root or from ~.',
    'providerPaths.pupet is for no provider. Use one of: puppet.',
  ]);
  expect(JSON.parse((await belay(world, ['doctor', '--json'])).stdout).warnings).toEqual(warnings);
  expect((await run('say: hi')).status).toBe('succeeded');
  expect((await call('settings.update', { trustedFolders: [], providerPaths: { puppet: '~/gone' } })).warnings).toEqual(
    ['providerPaths.puppet names ~/gone, which is no program.'],
  );
});
