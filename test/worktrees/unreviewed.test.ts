import { expect, test } from 'vitest';
import { repositoryHost } from './support.ts';

test('a window that opens after a hundred newer runs is given a run until its changes have been seen', async () => {
  const host = await repositoryHost({ 'a.txt': 'one\n' }, { maxRuns: 1 });
  const { id } = await host.run('exec: echo two > a.txt');
  await expect.poll(async () => (await host.get(id)).changes).toMatchObject({ files: 1, seen: false });
  await host.start('hang:', { cwd: host.world.outside });
  const isListed = async () => (await host.call('runs.updates', { since: 0 })).runs.some((run) => run.id === id);
  async function addHundredRuns() {
    for (let count = 0; count < 100; count++) {
      await host.call('runs.stop', { id: (await host.start('say: x', { cwd: host.world.outside })).id });
    }
  }
  await host.call('runs.markRead', { ids: [id] });
  await addHundredRuns();
  expect(await isListed()).toBe(true);
  await host.call('changes.markSeen', { id });
  await addHundredRuns();
  expect(await isListed()).toBe(false);
});
