import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hookAddress, hookFiles, startHookServer } from './hook-server.ts';

function runHook(env: Record<string, string>, input: string) {
  const { promise, resolve } = Promise.withResolvers<{ failed: boolean; stdout: string }>();
  const script = join(import.meta.dirname, 'hook-entry.ts');
  const child = execFile(process.execPath, [script], { env }, (error, stdout) => resolve({ failed: !!error, stdout }));
  child.stdin?.on('error', () => {}).end(input);
  return { child, done: promise };
}

test('approves only what the session approves, and fails closed otherwise', async () => {
  const server = await startHookServer(async () => ({ decision: 'auto_approve' }));
  onTestFinished(server.close);
  expect(await runHook(server.env, '{}').done).toEqual({ failed: false, stdout: '{"decision":"auto_approve"}' });
  expect(JSON.parse((await runHook(server.env, 'no json').done).stdout).decision).toBe('deny');
  expect(await runHook({ ...server.env, BELAY_HOOK_TOKEN: 'other' }, '{}').done).toEqual({ failed: true, stdout: '' });
  expect(await runHook({}, '{}').done).toEqual({ failed: true, stdout: '' });
  server.close();
  expect(await runHook(server.env, '{}').done).toEqual({ failed: true, stdout: '' });
  expect(existsSync(server.env.BELAY_HOOK_ADDRESS ?? '')).toBe(false);
});

test('withdraws the question of a hook that is ended, and fails a hook whose session ends', async () => {
  const signals: AbortSignal[] = [];
  const server = await startHookServer((_payload, signal) => new Promise(() => signals.push(signal)));
  onTestFinished(server.close);
  const killed = runHook(server.env, '{}');
  await expect.poll(() => signals.length).toBe(1);
  killed.child.kill();
  await expect.poll(() => signals[0]?.aborted).toBe(true);

  const orphaned = runHook(server.env, '{}');
  await expect.poll(() => signals.length).toBe(2);
  server.close();
  expect(await orphaned.done).toEqual({ failed: true, stdout: '' });
});

test('on Windows, listens on a pipe and runs a command without quotes', () => {
  const files = hookFiles('win32');
  expect(JSON.parse(files['hooks.json'] ?? '').belay.PreToolUse[0].hooks[0].command).toBe('.\\belay.cmd');
  expect(files['belay.cmd']).toBe('@"%BELAY_HOOK_RUNTIME%" "%BELAY_HOOK_SCRIPT%"\r\n');
  expect(hookAddress('win32')).toMatch(/^\\\\\.\\pipe\\belay-\w+$/);
});
