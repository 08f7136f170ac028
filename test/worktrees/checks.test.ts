import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { puppetHost } from '../host/puppet-host.ts';
import { belay, mcpClient } from '../support/belay.ts';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { repositoryHost } from './support.ts';

/** The puppet obeys each line of a message, so what a check prints is what it does about the failure. */
const CHECK = `echo ran >> report.txt; grep -q good a.txt || { echo 'exec: echo good > a.txt; echo ok'; exit 7; }`;

async function checkedHost(check = CHECK) {
  const host = await repositoryHost({ 'a.txt': 'old\n', 'check.sh': check, 'test/a.test.js': '' });
  await host.call('settings.update', { projects: { [host.world.project]: { check: 'sh check.sh' } } });
  return host;
}

test('a failure goes back to the agent, and the pass holds for just those files', async () => {
  const host = await checkedHost();
  const { tool } = await mcpClient(host.world);
  const request = { provider: PUPPET, cwd: host.world.project, check: true, waitMs: 60_000 };
  const reply = await tool('run_agent', {
    ...request,
    prompt: 'exec: echo bad > a.txt; echo x > test/a.test.js; echo ok',
  });
  expect(reply).toMatchObject({
    status: 'succeeded',
    check: { status: 'passed', command: 'sh check.sh', exitCode: 0, attempts: 2, changedTests: ['test/a.test.js'] },
    warnings: [expect.stringMatching(/changed the tests.*test\/a.test.js/)],
  });
  const { id } = reply;
  const checkpoints = await host.call('changes.checkpoints', { id });
  expect((await host.get(id)).check?.version).toBe(checkpoints.at(-1)?.tree);
  await host.send(id, 'say: nothing changes');
  expect(host.read('report.txt')).toBe('ran\nran\n');

  host.write('a.txt', 'mine\n');
  expect((await tool('wait_for_completion', { id })).check.status).toBe('stale');
  await host.send(id, 'say: only an answer');
  expect([host.read('a.txt'), host.read('report.txt')]).toEqual(['mine\n', 'ran\nran\n']);
  host.write('a.txt', 'good\n');
  expect((await host.call('runs.list', {})).runs[0]?.check?.status).toBe('passed');

  await host.call('runs.send', { id, prompt: 'exec: echo more >> a.txt\nhang:' });
  await expect.poll(() => host.read('a.txt')).toContain('more');
  await host.call('runs.stop', { id });
  expect((await host.send(id, 'say: the stopped turn is checked now')).check?.status).toBe('passed');
});

test('the last failure fails the run, and a check writes nothing outside it', async () => {
  const host = await checkedHost('echo x > "$HOME/escaped"; echo "say: still broken"; exit 3');
  const args = ['run', '-p', PUPPET, '--check', '--max-attempts', '2', '--json', 'exec: echo bad > a.txt; echo ok'];
  const { code, stdout } = await belay(host.world, args);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      status: 'failed',
      answer: 'still broken',
      error: { kind: 'check' },
      check: { status: 'failed', exitCode: 3, attempts: 2, output: expect.stringContaining('still broken') },
    },
  ]);
  expect(existsSync(join(host.world.home, 'escaped'))).toBe(false);
  const events = await host.call('runs.events', { id: 1, after: 0 });
  expect(JSON.stringify(events).match(/exit code 3 at attempt 2/g)).toHaveLength(1);
});

test('another command asks; denied or stopped, it is skipped with a warning', async () => {
  const host = await puppetHost();
  await expect(host.start('say: x', { check: true })).rejects.toThrow(/has no check/);
  const { id } = await host.start('exec: echo 1 > a.txt\nsay: done', { check: 'echo begun; sleep 600' });
  expect((await host.decide(id, { verdict: 'deny' })).request).toMatchObject({ command: 'echo begun; sleep 600' });
  expect(await host.settle(id)).toMatchObject({
    answer: 'done',
    check: { status: 'skipped', attempts: 0 },
    warnings: [expect.stringMatching(/unchecked.*denied/)],
  });

  await host.call('runs.send', { id, prompt: 'exec: echo 2 > a.txt; echo ok' });
  await host.decide(id, { verdict: 'allow' });
  await host.waitForEvent(id, (event) => event.type === 'tool-output' && event.text.includes('begun'));
  expect(await host.call('runs.stop', { id })).toMatchObject({
    status: 'cancelled',
    check: { status: 'skipped', output: expect.stringContaining('stopped') },
  });
});

test('a check has a time limit, and a pass does not hold for files that it changed', async () => {
  const host = await checkedHost('sleep 600');
  const late = await host.run('exec: echo 1 > a.txt; echo ok', { check: true, maxAttempts: 1, timeoutSec: 5 });
  expect(late).toMatchObject({ error: { kind: 'check' }, check: { exitCode: null, output: '[Stopped after 5 s.]' } });
  host.write('check.sh', 'echo formatted > a.txt');
  expect((await host.run('exec: echo 2 > a.txt; echo ok', { check: true })).check?.status).toBe('stale');
  host.write('a.txt', '1\n');
  host.write('check.sh', 'sleep 600');
  // One look at their folder serves both.
  expect((await host.call('runs.list', {})).runs.map(({ check }) => check?.status).sort()).toEqual(['failed', 'stale']);
});

test('a person checks a resting worktree; a message waits for that, and Stop ends it', async () => {
  const host = await checkedHost('echo begun; while test -e hold; do sleep 0.05; done; grep -q good a.txt');
  const { id, cwd } = await host.isolated('exec: echo bad > a.txt; echo ok');
  const check = () => host.call('scripts.check', { id });
  const isRunning = async () => (await host.events(id)).at(-1)?.type === 'tool-output';
  expect(await check()).toMatchObject({ status: 'succeeded', check: { status: 'failed', attempts: 1 } });
  await host.send(id, 'exec: echo good > a.txt; echo ok');
  expect((await host.get(id)).check?.status).toBe('stale');
  expect((await check()).check).toMatchObject({ status: 'passed', attempts: 1 });
  // What the window is told, which does not look at the files as a read of the run does.
  const announced = async () => (await host.call('runs.updates', { since: 0 })).runs[0]?.check?.status;
  await host.call('undo.apply', { id });
  expect(await announced()).toBe('stale');
  await host.call('undo.redo', { id });
  expect(await announced()).toBe('passed');

  const hold = host.world.write(join(cwd, 'hold'), '');
  const stopped = check();
  await expect.poll(isRunning).toBe(true);
  await host.call('runs.stop', { id });
  expect(await stopped).toMatchObject({ status: 'succeeded', check: { status: 'skipped' } });

  const awaited = check();
  await expect.poll(isRunning).toBe(true);
  await host.call('runs.send', { id, prompt: 'say: next' });
  rmSync(hold);
  await awaited;
  expect((await host.settle(id)).answer).toBe('next');
  const types = (await host.events(id)).map(({ type }) => type);
  expect(types.lastIndexOf('tool-result')).toBeLessThan(types.lastIndexOf('text'));
  await expect(host.call('scripts.check', { id: (await host.run('say: x')).id })).rejects.toThrow('no open worktree');
});
