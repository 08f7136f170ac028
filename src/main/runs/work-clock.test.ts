import { expect, onTestFinished, test, vi } from 'vitest';
import { WorkClock } from './work-clock.ts';

test('neither sleep nor a pause counts towards the limit', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const pass = (seconds: number) => {
    for (let second = 0; second < seconds; second++) {
      now += 1000;
      vi.advanceTimersByTime(1000);
    }
  };
  const expire = vi.fn();
  const clock = new WorkClock(expire);
  clock.reset(60);
  clock.setRunning(true);
  pass(22);
  now += 8 * 3_600_000;
  pass(10);
  clock.setRunning(false);
  pass(100);
  clock.setRunning(true);
  pass(27);
  expect(expire).not.toHaveBeenCalled();
  pass(1);
  expect(expire).toHaveBeenCalledOnce();
});
