import { devNull } from 'node:os';
import { expect, test } from 'vitest';
import { Targets } from '../shared/target.ts';
import { readConfig } from './config.ts';
import { placeOf } from './place.ts';
import { machineOf, whatChanged } from './session.ts';

// Keeps ssh from reading the configuration of whoever runs the tests.
const ssh = (destination: string, ...args: string[]) => ({ ssh: destination, args: ['-F', devNull, ...args] });
const targets = Targets.parse({
  box: { command: ['env'] },
  otherPort: ssh('ada@big.invalid'),
  otherUser: ssh('ssh://bob@big.invalid:2222'),
  big: ssh('alias', '-o', 'HostName=big.invalid', '-l', 'ada', '-p', '2222'),
  pool: ['box', 'big'],
});
const remote = { host: 'Big.invalid', username: 'ada', port: 2222, remoteCwd: '/srv/work' };
const spec = {
  ...remote,
  remoteWorkspacePath: '/srv',
  privateKey: null,
  knownHosts: null,
  strictHostKeyChecking: true,
};
const executionTarget = { kind: 'remote', transport: 'ssh', remoteCwd: '/srv/work', spec } as const;
const config = (rest = {}) => readConfig({ provider: 'codex', ...rest });

test("Paperclip's SSH environment maps onto the target with its host, user and port", async () => {
  const place = { cwd: '/srv/work', target: 'big' };
  expect(await placeOf(config(), executionTarget, {}, targets)).toEqual(place);
  expect(await placeOf(config(), null, { paperclipEnvironment: { driver: 'ssh', ...remote } }, targets)).toEqual(place);
  await expect(placeOf(config({ target: 'box' }), executionTarget, {}, targets)).rejects.toThrow('"box" is not that');
  await expect(placeOf(config(), executionTarget, {}, {})).rejects.toThrow(
    '"paperclip": {"ssh":"ada@Big.invalid","args":["-p","2222"]}',
  );
});

test("cwd stands in for the agent's home and counts on a target, but yields to a project's workspace", async () => {
  const cwdWith = async (source: string, rest = {}) =>
    (await placeOf(config({ cwd: '/mine', ...rest }), null, { paperclipWorkspace: { cwd: '/its', source } }, targets))
      .cwd;
  expect(await cwdWith('agent_home')).toBe('/mine');
  expect(await cwdWith('project_primary')).toBe('/its');
  expect(await cwdWith('project_primary', { target: 'box' })).toBe('/mine');
});

test('a conversation stays with its provider, machine and folder', () => {
  const saved = { sessionId: 's', provider: 'codex', folder: '/w', target: 'big', machine: machineOf(targets, 'big') };
  const now = { provider: 'codex', cwd: '/w', target: 'big' };
  expect(whatChanged(saved, now, targets)).toBeNull();
  expect(whatChanged(saved, { ...now, target: 'pool' }, targets)).toBeNull();
  expect(whatChanged(saved, { ...now, target: 'box' }, targets)).toBe('target');
  expect(whatChanged(saved, { ...now, target: undefined }, targets)).toBe('target');
  expect(whatChanged(saved, now, Targets.parse({ big: ssh('ada@new.invalid') }))).toBe('target');
  expect(whatChanged(saved, { ...now, cwd: '/x' }, targets)).toBe('workspace');
  expect(whatChanged(saved, { ...now, provider: 'claude' }, targets)).toBe('provider');
});
