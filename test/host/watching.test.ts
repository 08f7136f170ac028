import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { withLockState } from '../../src/main/machines/paths/file-locks.ts';
import { followCall } from '../../src/main/providers/claude/watch/call-result.ts';
import { hookEntry, hookGroup } from '../../src/main/providers/claude/watch/hook-entry.ts';
import { remoteHost } from '../remote/support.ts';
import { belay, inTerminal, serve } from '../support/belay.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import { makeCertificate, startPushService } from '../support/push-service.ts';
import { askAsWatched, inWatchedConversation } from '../support/watched-stand-in.ts';

const LAUNCHER = "/home/o'neil/.belay/bin/belay";
const THEIRS = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "check --key=made-up" }] }';

test.each([
  '{\n  "model": "opus"\n}\n',
  `\ufeff{\r\n\t// mine\r\n\t"hooks": {\r\n\t\t"Stop": [${THEIRS}]\r\n\t}\r\n}\r\n`,
  `{\n  "hooks": {\n    "PermissionRequest": [\n      ${THEIRS}\n    ]\n  }\n}\n`,
])('the hook is added once, follows the launcher, and leaves no trace in %j', (text) => {
  const added = hookEntry.add(text, LAUNCHER);
  expect(hookEntry.add(added, LAUNCHER)).toBe(added);
  expect(hookEntry.add(hookEntry.add(text, '/old/bin/belay'), LAUNCHER)).toBe(added);
  expect(hookEntry.show(added)).toContain('hook claude');
  expect(hookEntry.show(added)).not.toContain('made-up');
  expect(hookEntry.remove(added)).toBe(text);
});

test('on Windows the hook names its launcher as Git Bash reads it', () => {
  expect(JSON.stringify(hookGroup('C:\\Users\\A B\\belay.cmd', 'win32'))).toContain("'C:/Users/A B/belay.cmd' hook");
});

test('watching changes only what its preview showed, and says what is in the way', async () => {
  const world = useWorld();
  const { call } = await startTestHost(world);
  const file = join(world.home, '.claude', 'settings.json');
  const [watch, unwatch] = [
    { provider: 'claude', action: 'watch' },
    { provider: 'claude', action: 'unwatch' },
  ] as const;
  const apply = async (change: typeof watch | typeof unwatch) =>
    call('watch.apply', { ...change, fingerprint: (await call('watch.preview', change)).fingerprint });

  await apply(watch);
  expect(existsSync(file)).toBe(true);
  await apply(unwatch);
  expect(existsSync(file)).toBe(false);

  const { fingerprint } = await call('watch.preview', watch);
  world.write(file, '{ "hooks": { "PermissionRequest": {} } }');
  await expect(call('watch.preview', watch)).rejects.toThrow('must be a list');
  world.write(file, '{ "disableAllHooks": true, "hooks": {} }');
  await expect(call('watch.apply', { ...watch, fingerprint })).rejects.toThrow('changed since the preview');
  expect((await apply(watch)).message).toContain('disableAllHooks');
  await apply(unwatch);
  expect(readFileSync(file, 'utf8')).toBe('{ "disableAllHooks": true, "hooks": {} }');

  await call('settings.update', { watch: ['claude'] });
  expect((await call('watch.status'))[0]?.problem).toContain('belay watch claude');
  await expect(call('watch.preview', { ...watch, provider: 'gemini' })).rejects.toThrow('claude and codex');
});

test('the hook says nothing and ends well if Belay is uninstalled, absent or hung', async () => {
  const world = useWorld();
  const [{ command }] = (hookGroup(LAUNCHER) as { hooks: [{ command: string }] }).hooks;
  const uninstalled = spawnSync('/bin/sh', ['-c', command], { env: world.env, encoding: 'utf8' });
  expect(uninstalled).toMatchObject({ status: 0, stdout: '', stderr: '' });

  const silence = { code: 0, stdout: '', stderr: '' };
  expect(await belay(world, ['hook', 'claude'], { input: '{}' })).toEqual(silence);
  expect(existsSync(world.dataFolder)).toBe(false);

  const { pid } = await serve(world);
  process.kill(pid, 'SIGSTOP');
  const hung = await belay(world, ['hook', 'claude'], { input: '{}' }).finally(() => process.kill(pid, 'SIGCONT'));
  expect(hung).toEqual(silence);
});

test('a watched card reaches the phone and notifyCommand, and no agent', async () => {
  const notifyCommand = ['/bin/sh', '-c', 'cat >>notices'];
  const { world, call, pair } = await remoteHost({ watch: ['claude'], notifyCommand });
  const certificate = makeCertificate(world);
  const trusted = getCACertificates();
  setDefaultCACertificates([certificate.cert]);
  onTestFinished(() => setDefaultCACertificates(trusted));
  const service = await startPushService(world, certificate);
  const phone = await pair();
  await phone.call('device.subscribe', { subscription: service.subscription });

  const token = `ghp_${'aB3dE6gH9'.repeat(4)}`;
  const printed = askAsWatched(world, `deploy ${token}`);
  await expect.poll(() => service.received).toHaveLength(1);
  expect(service.received[0]?.message.body).toMatch(/^deploy .*\nNew conversation$/);
  await expect.poll(() => readFileSync(join(world.home, 'notices'), 'utf8')).toContain('project · New conversation');
  expect(JSON.stringify(service.received) + readFileSync(join(world.home, 'notices'))).not.toContain(token);

  const [card] = await phone.call('approvals.pending');
  const tries = [`approve ${card.id}`, 'pair', 'watch', 'approvals'].map((args) => `${inTerminal(args)} </dev/null`);
  expect(await inWatchedConversation(world, tries.join('; '))).toMatch(
    /cannot answer.*paired by a person.*cannot change or list.*Nothing is waiting/s,
  );
  expect((await belay(world, ['approvals'])).stdout).toContain('claude, in your terminal');

  await phone.answer(card, { verdict: 'deny', message: 'Not today.' });
  expect(JSON.parse(await printed).hookSpecificOutput.decision).toEqual({
    behavior: 'deny',
    message: 'The user denied this. Not today.',
  });
  expect(await call('approvals.log', {})).toMatchObject([{ outcome: 'denied', by: 'you on “Pixel”' }]);

  const unanswered = askAsWatched(world, 'deploy again');
  await expect.poll(() => call('approvals.pending')).toHaveLength(1);
  await call('settings.update', { watch: [], historyExcludedFolders: [world.project] });
  expect(await unanswered).toBe('');
  await call('history.sync');
  expect(await call('approvals.log', {})).toEqual([]);
});

test('a call counts as answered by its own result only', async () => {
  const world = useWorld();
  const line = (type: string, block: object) => `${JSON.stringify({ type, message: { content: [block] } })}\n`;
  const use = (id: string, file_path: string) =>
    line('assistant', { type: 'tool_use', id, name: 'Read', input: { file_path } });
  const result = (id: string) => line('user', { type: 'tool_result', tool_use_id: id });
  const path = world.write(join(world.root, 'log'), use('old', 'a') + result('old') + use('a', 'a') + use('b', 'b'));
  const call = { tool_name: 'Read', tool_input: { file_path: join(world.project, 'a') } };
  const hasResult = await followCall({ session_id: 'one', transcript_path: path, cwd: world.project, ...call });

  writeFileSync(path, result('b'), { flag: 'a' });
  expect(await hasResult()).toBe(false);
  writeFileSync(path, result('a'), { flag: 'a' });
  expect(await hasResult()).toBe(true);
});

test.runIf(process.platform === 'linux')(
  'a lock file that a crash left behind is not locked, and is let go again',
  () => {
    const world = useWorld();
    const path = world.write(join(world.root, 'thread.lock'), '');
    expect(withLockState(path, (isLocked) => isLocked)).toBe(false);
    execFileSync('flock', ['--nonblock', path, 'true']);
  },
);
