import fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyCommands } from '../worktrees/ready/copy.ts';
import { scriptsCalledBy, testsAmong } from './changed-tests.ts';
import { withoutInstall } from './package-managers.ts';

const NPM = ['package-lock.json'];

test.each([
  ['npm ci', {}, ''],
  ['npm ci --no-audit && npm run build', {}, 'npm run build'],
  ['npm install', { postinstall: 'x', prepare: 'y' }, 'npm run postinstall && npm run prepare'],
  ['npm ci --ignore-scripts', { postinstall: 'x' }, ''],
  ['npm ci --omit=dev', {}, 'npm ci --omit=dev'],
  ['npm install left-pad', {}, 'npm install left-pad'],
  ['npm ci || true', {}, 'npm ci || true'],
  ['cd web && npm ci', {}, 'cd web && npm ci'],
  ['pnpm install', {}, 'pnpm install'],
])('with the packages of npm there, %s', (setup, scripts, left) => {
  expect(withoutInstall(setup, NPM, scripts)).toBe(left);
});

test('a set-up loses only its install, and nothing if no packages were reused', () => {
  const property = fc.property(fc.string(), (rest) => {
    expect(withoutInstall(`npm ci && x${rest}`, NPM, {})).toBe(`x${rest}`);
    expect(withoutInstall(`npm ci ${rest}`, [], {})).toBe(`npm ci ${rest}`);
  });
  fc.assert(property, { seed: 1 });
});

test('names changed tests and what defines the check, and no other code', () => {
  const tests = [
    'src/a.test.ts',
    'pkg/a_test.go',
    'test_a.py',
    'tests/data.json',
    'test.js',
    'web/package.json',
    'ci/all.sh',
  ];
  const scripts = scriptsCalledBy('npm test', {
    test: 'npm run all',
    all: './ci/all.sh && npm test',
    other: 'src/a.ts',
  });
  expect(testsAmong([...tests, 'src/a.ts', 'latest.js', 'Makefile'], 'npm test', scripts)).toEqual(tests);
});

test('clones first on macOS and Linux, and needs no cp on Windows', () => {
  expect([copyCommands('darwin')[0], copyCommands('win32')]).toEqual([['-cRPp'], []]);
  expect(copyCommands('linux')[0]).toContain('--reflink=auto');
});
