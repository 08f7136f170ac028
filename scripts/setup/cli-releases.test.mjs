import { expect, test } from 'vitest';
import { BUILT_IN_PROVIDERS } from '../../src/main/providers/registry.ts';
import { chooseReleases, newestOf } from './cli-releases.mjs';

const choose = (...words) =>
  chooseReleases(words, () => [{ version: '99.0.0' }]).map(({ name, version }) => `${name} ${version}`);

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

test.for([
  { spec: (version) => version, holder: 'cli-linux-x64', lacks: 'cli-linux-x64@1.10.0' },
  { spec: (version) => `npm:cli@${version}-linux-x64`, holder: 'cli', lacks: 'cli@1.10.0-linux-x64' },
])('the newest is the highest whose program the registry has, and $lacks is named', ({ spec, holder, lacks }) => {
  const versions = { cli: ['1.2.0', '1.10.0', '1.9.0', '2.0.0-beta.1'], 'cli-linux-x64': [] };
  const view = (name, field) =>
    field === 'versions' ? versions[name] : { 'cli-linux-x64': spec(name.slice(4)), 'pty-linux-x64': '0.1.0' };
  expect(() => newestOf('cli', view, 'linux-x64')).toThrow('no release of cli for linux-x64');
  versions[holder].push(spec('1.9.0').replace('npm:cli@', ''));
  expect(newestOf('cli', view, 'linux-x64')).toEqual([{ version: '1.10.0', lacks }, { version: '1.9.0' }]);
  expect(newestOf('cli', view, 'darwin-arm64')).toEqual([{ version: '1.10.0' }]);
});
