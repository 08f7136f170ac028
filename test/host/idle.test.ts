import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pidIn } from '../support/belay.ts';
import { aliveAmong, puppetHost } from './puppet-host.ts';

test('an idle run gives up its process early, unless it is the newest or may have left something running', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { world, start, settle, send, decide, statusOf } = await puppetHost();
  const daemon = `require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).unref()`;
  const steps = [`exec: node ${world.write(join(world.outside, 'daemon.cjs'), daemon)}`, 'run: true', '', ''];
  const runs: { id: number; pid: number }[] = [];
  for (const [index, step] of steps.entries()) {
    const file = join(world.outside, `pid-${index}`);
    const { id } = await start(`pid: ${file}\n${step}\nsay: done`, { keepOpen: true });
    if (step.startsWith('run:')) await decide(id, { verdict: 'allow' });
    await settle(id);
    runs.push({ id, pid: pidIn(file) });
    vi.advanceTimersByTime(1000);
  }
  const [plain = { id: 0, pid: 0 }] = runs.splice(2, 1);

  vi.advanceTimersByTime(120_000);
  await expect.poll(() => aliveAmong(plain.pid)).toEqual([]);
  expect(await statusOf(plain.id)).toBe('idle');
  expect(await send(plain.id, 'say: back')).toMatchObject({ status: 'idle', answer: 'back', warnings: [] });
  expect(await aliveAmong(...runs.map(({ pid }) => pid))).toHaveLength(3);
});
