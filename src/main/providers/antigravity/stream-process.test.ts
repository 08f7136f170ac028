import { expect, onTestFinished, test, vi } from 'vitest';
import type { SessionContext } from '../provider.ts';
import { START_DEADLINE_MS, startStream } from './stream-process.ts';

test('an agy that never announces itself fails at a deadline', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const silent = { onStderr() {}, onMessage() {}, exited: new Promise(() => {}) };
  const context = { cli: { spawn: () => silent } } as unknown as SessionContext;
  const failed = expect(startStream(context, [])).rejects.toThrow('did not start within 60 s');
  await vi.advanceTimersByTimeAsync(START_DEADLINE_MS);
  await failed;
});
