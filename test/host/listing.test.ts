import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { belay } from '../support/belay.ts';
import { puppetHost } from './puppet-host.ts';

test('a run is unread until it is seen, and can be renamed, pinned, archived, found and deleted', async () => {
  const { call, run, start, settle, get, world } = await puppetHost();
  const found = async (query: object) => (await call('runs.find', query)).map(({ id }) => id);
  const { id } = await run('say: done', { keepOpen: true });
  await call('runs.report', { id });
  expect(await get(id)).toMatchObject({ status: 'idle', unread: true });
  await call('runs.markRead', { ids: [id] });
  await call('runs.rename', { id, title: ' Über\nthe cart ' });
  await call('runs.pin', { ids: [id], pinned: true });
  expect(await get(id)).toMatchObject({ title: 'Über the cart', pinned: true });
  expect(await get(id)).not.toHaveProperty('unread');
  await expect(call('runs.rename', { id, title: ' ' })).rejects.toThrow('Give the run a title');

  const busy = await start('run: touch x', { cwd: world.folder('other') });
  await expect.poll(() => call('approvals.pending')).toHaveLength(1);
  await call('runs.rename', { id: busy.id, title: 'Asker' });
  expect(await call('approvals.pending')).toMatchObject([{ runTitle: 'Asker' }]);
  const both = { ids: [id, busy.id], archived: true };
  await expect(call('runs.archive', both)).rejects.toThrow(`Run ${busy.id} is still at work`);
  expect(await found({ archived: true })).toEqual([]);
  expect(await call('runs.stop', { id: busy.id })).not.toHaveProperty('unread');
  await call('runs.archive', both);
  expect(await get(id)).toMatchObject({ status: 'succeeded', archived: true, closed: true });
  expect(await found({ archived: true })).toEqual([busy.id, id]);
  expect(await found({ words: ['CART', 'über'] })).toEqual([id]);
  expect(await found({ before: busy.id })).toEqual([id]);

  await call('history.sync');
  rmSync(busy.cwd, { recursive: true });
  expect(await call('history.recentProjects')).toEqual([world.project]);

  await call('runs.send', { id, prompt: 'say: again' });
  expect(await settle(id)).toMatchObject({ unread: true, title: 'Über the cart' });
  expect(await found({ archived: false })).toEqual([id]);

  const live = await start('hang:', { cwd: world.folder('third') });
  expect(await belay(world, ['rm', `${live.id}`, `${busy.id}`])).toMatchObject({
    code: 1,
    stdout: `Removed run ${busy.id}.\n`,
    stderr: expect.stringContaining(`Run ${live.id} is live`),
  });
  expect(await found({})).toEqual([live.id, id]);
});

test('an agent that has its prompt is listed as thinking, before its first word', async () => {
  const { start, get } = await puppetHost();
  const { id } = await start('hang:');
  await expect.poll(async () => (await get(id)).progress.action).toBe('thinking');
});
