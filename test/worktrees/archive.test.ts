import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { puppetHost } from '../host/puppet-host.ts';
import { belay } from '../support/belay.ts';
import { COMMIT, TEN_LINES } from './repository.ts';
import { repositoryHost } from './support.ts';

test('a later Apply brings only what is new, and asks about what the person took back', async () => {
  const host = await repositoryHost();
  const { id, cwd } = await host.isolated('exec: echo one >> a.txt; echo b > b.txt; echo c > c.txt; echo done', {
    keepOpen: true,
  });
  await host.apply(id);
  expect(await host.get(id)).toMatchObject({
    status: 'idle',
    worktree: { state: 'open', applied: { isCurrent: true } },
  });

  host.write('a.txt', `${TEN_LINES}mine\n`);
  await host.send(id, 'exec: sed -i.bak "s/line 1$/first/" a.txt; rm a.txt.bak c.txt');
  expect((await host.get(id)).worktree?.applied?.isCurrent).toBe(false);
  expect(await host.apply(id)).toEqual({ conflicts: [] });
  const edited = `${TEN_LINES.replace('line 1', 'first')}mine\n`;
  expect([host.read('a.txt'), host.git('status', '-s')]).toEqual([edited, ' M a.txt\n?? b.txt']);

  rmSync(join(host.world.project, 'b.txt'));
  await host.send(id, 'exec: echo d > d.txt');
  expect((await host.call('landing.status', { id })).takenBack).toEqual(['b.txt']);
  await expect(host.apply(id)).rejects.toThrow('applied earlier to b.txt');
  await host.apply(id, { bringBack: false });
  expect(host.git('status', '-s')).toBe(' M a.txt\n?? d.txt');
  await host.apply(id, { bringBack: true });
  expect([host.read('a.txt'), host.read('b.txt')]).toEqual([edited, 'b\n']);

  // The base moves past what was applied.
  host.git('add', '.');
  host.git('commit', '-qm', 'Take it');
  host.git('-C', cwd, 'reset', '-q', '--hard', 'main');
  host.git('gc', '-q', '--prune=now');
  await host.send(id, 'exec: echo more >> d.txt');
  expect([await host.apply(id), host.git('status', '-s')]).toEqual([{ conflicts: [] }, ' M d.txt']);
  await host.call('worktrees.keep', { id });
  expect((await host.get(id)).worktree).toMatchObject({ state: 'applied', hasBranch: true });
});

test('archiving frees the disk, and can be undone until its time is up', async () => {
  const host = await repositoryHost({ 'a.txt': TEN_LINES, 'gone.txt': 'x\n' });
  const work = `echo own > own.txt; ${COMMIT}; rm gone.txt; echo new > new.sh; chmod +x new.sh; seq 200000 > big.txt`;
  const { id, cwd, worktree } = await host.isolated(`exec: ${work}`);
  const picture = () => [host.git('-C', cwd, 'status', '-sb'), host.git('-C', cwd, 'log', '--format=%H')];
  const before = picture();
  const [open] = await host.call('landing.usage', {});
  await host.call('worktrees.discard', { id, confirmed: true });
  const [archived] = await host.call('landing.usage', {});
  expect([existsSync(cwd), host.branches(), archived?.isArchived]).toEqual([false, ['main'], true]);
  expect(archived?.bytes).toBeLessThan((open?.bytes ?? 0) / 2);
  await expect(host.send(id, 'say: x')).rejects.toThrow(/it was discarded. Restore it/);

  host.git('reflog', 'expire', '--expire=now', '--all');
  host.git('gc', '-q', '--prune=now');
  await host.call('worktrees.restore', { id });
  expect(picture()).toEqual(before);
  expect((await host.send(id, 'exec: test -x new.sh && cat own.txt')).answer).toBe('own');

  await host.call('worktrees.keep', { id });
  host.git('switch', '-q', worktree?.branch ?? '');
  host.write('own.txt', 'mine\n');
  host.git('commit', '-qam', 'Go on');
  await expect(host.call('worktrees.restore', { id })).rejects.toThrow(/already (checked out|used)/);
  host.git('switch', '-q', 'main');
  await host.call('worktrees.restore', { id });
  expect([readFileSync(join(cwd, 'own.txt'), 'utf8'), host.git('-C', cwd, 'status', '-s')]).toEqual(['mine\n', '']);

  await host.call('worktrees.keep', { id });
  const { state, archive } = (await host.get(id)).worktree ?? {};
  expect(state).toBe('kept');
  await host.host.stop();
  vi.useFakeTimers({ now: (archive?.until ?? 0) + 1, toFake: ['Date'], shouldAdvanceTime: true });
  try {
    const later = await puppetHost(host.world);
    await expect.poll(() => readdirSync(join(host.world.dataFolder, 'archives'))).toEqual([]);
    await expect(later.call('worktrees.restore', { id })).rejects.toThrow(/too long ago/);
  } finally {
    vi.useRealTimers();
  }
  expect(host.branches()).toContain(worktree?.branch);
});

test('belay rm refuses a live run and work that has not landed', async () => {
  const host = await repositoryHost();
  const { id, cwd } = await host.isolated('exec: echo x > b.txt; echo done', { keepOpen: true });
  const remove = () => host.call('landing.removeRun', { id });
  await expect(remove()).rejects.toThrow(`Run ${id} is live`);
  await host.call('runs.stop', { id });
  expect(await belay(host.world, ['rm', String(id)])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has not landed, in b.txt'),
  });
  await host.apply(id);
  expect(JSON.parse((await belay(host.world, ['rm', String(id), '--json'])).stdout)).toEqual({ id, removed: true });
  await expect(host.get(id)).rejects.toThrow();
  expect(await host.call('history.status')).toMatchObject({ conversations: 1 });
  const archives = readdirSync(join(host.world.dataFolder, 'archives'));
  expect([existsSync(cwd), host.branches(), archives, host.read('b.txt')]).toEqual([false, ['main'], [], 'x\n']);
});
