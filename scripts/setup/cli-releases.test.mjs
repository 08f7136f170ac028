import { expect, test } from 'vitest';
import { BUILT_IN_PROVIDERS } from '../../src/main/providers/registry.ts';
import { chooseReleases } from './cli-releases.mjs';

const choose = (...words) => chooseReleases(words, () => '99.0.0').map(({ name, version }) => `${name} ${version}`);

test('the lane tries the oldest version that each provider accepts, and the newest', () => {
  const published = BUILT_IN_PROVIDERS.filter(({ id }) => id !== 'antigravity');
  expect(choose()).toEqual(
    published.flatMap(({ command, minVersion }) => [`${command} ${minVersion}`, `${command} 99.0.0`]),
  );
});

test('a release is chosen by name and version', () => {
  expect(choose('codex@0.163.0', 'kilo@newest', 'kilo@99.0.0')).toEqual(['codex 0.163.0', 'kilo 99.0.0']);
  for (const word of ['agy', 'codex@../x', 'codex@']) expect(() => choose(word)).toThrow('Use one of codex');
});
