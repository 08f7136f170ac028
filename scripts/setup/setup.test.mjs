import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeWorld } from '../../test/support/world.ts';
import { hasDisplay, signingCommands } from './electron.mjs';
import { matchesLock } from './packages.mjs';
import { ROOT, withoutNpm } from './run.mjs';
import { installCommand } from './system.mjs';
import { judge, readPlaywright, readVitest } from './tally.mjs';

test('the tests run on Node 24', () => {
  expect(process.versions.node).toMatch(/^24\./);
});

test("the app gets the user's PATH, without what npm put in front", () => {
  const npms = [
    '/code/belay/node_modules/.bin',
    '/code/node_modules/.bin',
    '/node_modules/.bin',
    '/npm/lib/node-gyp-bin',
  ];
  const users = ['/code/bel/node_modules/.bin', '/home/me/tools/node_modules/.bin', '/usr/bin'];
  const env = {
    PATH: [...npms, ...users].join(':'),
    npm_config_prefix: '/usr',
    NODE: '/n',
    NODE_EXTRA_CA_CERTS: '/ca',
  };
  expect(withoutNpm(env, '/code/belay')).toEqual({ PATH: users.join(':'), NODE_EXTRA_CA_CERTS: '/ca' });
});

test('packages are installed again only when they differ from the lock file', () => {
  const world = makeWorld();
  onTestFinished(() => world.dispose());
  const write = (name, packages) => world.write(join(world.project, name), JSON.stringify({ packages }));
  const lock = { '': {}, a: { version: '1.0.0' }, mac: { version: '1.0.0', optional: true } };
  write('package-lock.json', lock);
  expect(matchesLock(world.project)).toBe(false);
  write('node_modules/.package-lock.json', { a: { version: '1.0.0' } });
  expect(matchesLock(world.project)).toBe(true);
  write('package-lock.json', { ...lock, a: { version: '1.0.1' } });
  expect(matchesLock(world.project)).toBe(false);
  write('package-lock.json', { ...lock, b: { version: '1.0.0' } });
  expect(matchesLock(world.project)).toBe(false);
});

test('only Linux can be without a display', () => {
  expect(hasDisplay({}, 'linux')).toBe(false);
  expect(hasDisplay({ WAYLAND_DISPLAY: 'wayland-0' }, 'linux')).toBe(true);
  expect(hasDisplay({}, 'darwin')).toBe(true);
  expect(hasDisplay({}, 'win32')).toBe(true);
});

test('a user who is not root is given a command to paste', () => {
  expect(installCommand('apt-get', ['xvfb', 'socat'], false)).toBe(
    "sudo apt-get -q update && sudo apt-get -q satisfy -y --no-install-recommends 'xvfb, xauth, socat'",
  );
  expect(installCommand('dnf', ['iproute2'], true)).toBe('dnf install -y iproute');
});

test('a runner that crashed or ran nothing counts as a failure', () => {
  expect(judge(0, { passed: 3, failed: 0, skipped: 0 }).failed).toBe(0);
  expect(judge(1, { passed: 3, failed: 2, skipped: 0 }).failed).toBe(2);
  expect(judge(1, { passed: 3, failed: 0, skipped: 0 }).failed).toBe(1);
  expect(judge(0, { passed: 0, failed: 0, skipped: 4 }).failed).toBe(1);
  expect(judge(0, undefined).failed).toBe(1);
});

test('a failure is named with its file and the first line of its cause', () => {
  const assertionResults = [
    { status: 'passed', fullName: 'holds', failureMessages: [] },
    { status: 'failed', fullName: 'sums', failureMessages: ['\x1b[31mexpected 2\x1b[39m\n  at a.test.ts'] },
  ];
  const testResults = [
    { name: join(ROOT, 'a.test.ts'), status: 'failed', message: '', assertionResults },
    { name: join(ROOT, 'b.test.ts'), status: 'failed', message: 'Cannot find module', assertionResults: [] },
  ];
  expect(readVitest({ testResults }).failures).toEqual([
    'a.test.ts › sums › expected 2',
    'b.test.ts › Cannot find module',
  ]);

  const spec = (title, error) => ({ file: 'a.spec.ts', title, tests: [{ results: [{ error }] }] });
  const suites = [{ specs: [spec('opens')], suites: [{ specs: [spec('closes', { message: 'Timeout\nCall log' })] }] }];
  expect(readPlaywright({ stats: {}, suites }).failures).toEqual(['a.spec.ts › closes › Timeout']);
});

test("on macOS, Electron gets Belay's id and is signed after that", () => {
  const commands = signingCommands('dist', 'darwin');
  expect(commands[0]).toContain('app.belay.desktop');
  expect(commands.at(-1)[0]).toBe('/usr/bin/codesign');
  expect(signingCommands('dist', 'linux')).toEqual([]);
});
