import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pty from 'node-pty';
import { describe, expect, test } from 'vitest';
import { connectToHost } from '../../src/client/connection.ts';
import { launcherPath } from '../../src/main/machines/paths/home.ts';
import { VERSION } from '../../src/shared/version.ts';
import { BELAY, belay, inTerminal, quitOnDispose, serve, windowless } from '../support/belay.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { installPuppet } from '../support/fixtures/puppet.ts';
import type { World } from '../support/world.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

/** As a person at a terminal runs it. */
function typed(world: World, ...args: string[]) {
  // The shell lingers, since a PTY can lose the last output of a process that exits.
  const script = '"$@"; echo "exit $?"; read -r _';
  const terminal = pty.spawn('sh', ['-c', script, 'sh', process.execPath, BELAY, ...args], { env: windowless(world) });
  let output = '';
  return new Promise<string>((resolve) => {
    terminal.onData((text) => {
      output += text;
      if (/exit \d/.test(output)) terminal.kill();
    });
    terminal.onExit(() => resolve(output));
  });
}

test('help, version and mistakes need no host', async () => {
  const world = puppetWorld();
  expect((await belay(world, ['--version'])).stdout).toBe(`${VERSION}\n`);
  const { stdout: help } = await belay(world, ['--help']);
  for (const name of ['mcp', 'serve', 'quit', 'run', 'ls', 'show', 'stop', 'approvals', 'approve', 'deny', 'doctor']) {
    expect(help).toContain(`\n  ${name} `);
  }
  expect(await belay(world, ['frobnicate'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('unknown command'),
  });
  expect((await belay(world, ['stop', '1', '2'])).stderr).toContain('too many arguments');
  expect((await belay(world, [])).stderr).toContain('no display');
  expect((await belay(world, ['quit'])).stdout).toContain('not running');
  expect(existsSync(join(world.dataFolder, 'belay.db'))).toBe(false);
  const piped = await belay(world, ['run', '-p', 'puppet', ' '], { prefix: ['sh', '-c', 'echo diff | "$@"', 'sh'] });
  expect(piped.stderr).toContain('piped input is not sent');
  world.write(join(world.project, 'change.diff'), '+ a line\n');
  const filed = await belay(world, ['run', '-p', 'puppet', ' '], { prefix: ['sh', '-c', '"$@" < change.diff', 'sh'] });
  expect(filed.stderr).toMatch(/file on stdin is not sent.*cat FILE/);
});

test('run, ls, show and stop work from a script, and run exits 0 only on success', async () => {
  const world = puppetWorld();
  quitOnDispose(world);
  const run = (...args: string[]) => belay(world, ['run', '-p', 'puppet', ...args]);
  expect(await run('say: \\u001b]0;owned\\u0007hello')).toEqual({
    code: 0,
    stdout: 'hello\n',
    stderr: '',
  });
  expect((await belay(world, ['run', '-p', 'puppet'], { input: 'say: piped\n' })).stdout).toBe('piped\n');
  expect(await run('exit: 5')).toMatchObject({ code: 1, stderr: expect.stringContaining('exited with code 5') });
  expect((await run('--detach', '--name', 'slow', 'hang:')).stdout).toBe('4\n');
  expect((await belay(world, ['stop', 'slow'])).stdout).toBe('#4 slow: cancelled\n');
  const { runs } = JSON.parse((await belay(world, ['ls', '--json'])).stdout);
  expect(runs.map(({ status }: { status: string }) => status)).toEqual([
    'cancelled',
    'failed',
    'succeeded',
    'succeeded',
  ]);
  expect((await belay(world, ['show', '2'])).stdout).toMatch(/succeeded[\s\S]*> say: piped\npiped/);
  expect((await belay(world, ['serve'])).stderr).toContain('already running');

  const env = { PATH: '/nowhere', DISPLAY: '' };
  expect(execFileSync(launcherPath(world.dataFolder), ['ls'], { env, encoding: 'utf8' })).toContain('slow');
});

test('doctor reports each provider, and leaves no host behind', async () => {
  const world = puppetWorld();
  world.writeSettings({ acpAgents: { broken: { command: 'true' } } });
  expect(await belay(world, ['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('No provider is ready'),
  });
  await expect.poll(() => existsSync(join(world.dataFolder, 'host.json'))).toBe(false);
  await codexFixture.install(world);
  const { code, stdout } = await belay(world, ['doctor', '--json']);
  expect(code).toBe(0);
  expect(JSON.parse(stdout).providers[0]).toMatchObject({ id: 'codex', version: '0.177.4', signedIn: true });
  await expect.poll(() => existsSync(join(world.dataFolder, 'host.json'))).toBe(false);
});

describe('who may approve', () => {
  test('a windowless host: a person at a terminal, but no script and nothing that Belay started', async () => {
    const world = puppetWorld();
    const { call } = await serve(world);
    const start = (prompt: string, cwd: string) => call('runs.start', { provider: 'puppet', prompt, cwd });
    const { id } = await start('run: touch made\u202e', world.project);
    await expect.poll(() => call('approvals.pending')).toHaveLength(1);
    expect((await belay(world, ['approvals'])).stdout).toContain('| touch made⟨U+202E⟩');
    expect((await belay(world, ['approve', '1'])).stderr).toContain('interactive terminal');

    // It has a terminal of its own, and has shed our marker.
    const agent = await start(`exec: ${inTerminal('approve 1')}`, world.outside);
    expect((await call('runs.wait', { id: agent.id, timeoutMs: 60_000 })).answer).toContain('A person decides');

    expect(await typed(world, 'deny', '1', '-m', 'no thanks')).toContain('exit 0');
    expect((await call('runs.wait', { id, timeoutMs: 60_000 })).denied).toHaveLength(1);
    expect(await call('approvals.log', {})).toMatchObject([{ by: 'you (terminal)', message: 'no thanks' }]);
  });

  test('the desktop app: only its window, until terminal approvals are turned on', async () => {
    const { world, start, nextApproval, settle } = await puppetHost();
    const { id } = await start('run: touch made');
    const card = await nextApproval(id);
    expect(await typed(world, 'approve', String(card.id))).toContain('terminalApprovals');

    const second = await connectToHost(world.dataFolder, 'window');
    world.onDispose(second.close);
    await expect(second.call('approvals.decide', { id: card.id, decision: { verdict: 'allow' } })).rejects.toThrow();
    await expect(second.call('settings.update', { terminalApprovals: true })).rejects.toThrow("Only Belay's window");
    await expect(second.call('rules.addAll', { drafts: [] })).rejects.toThrow("Only Belay's window");

    installPuppet(world, { terminalApprovals: true });
    expect(await typed(world, 'approve', String(card.id))).toContain('exit 0');
    expect((await settle(id)).status).toBe('succeeded');
    expect(existsSync(join(world.project, 'made'))).toBe(true);
  });
});
