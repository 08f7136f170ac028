import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectToHost } from '../../src/client/connection.ts';
import { readProcessTable, readProcFile } from '../../src/main/machines/process/process-table.ts';
import { claude } from '../../src/main/providers/claude/index.ts';
import { MOST_BEHIND } from '../../src/main/terminals/session.ts';
import type { Call } from '../../src/shared/api/index.ts';
import { aliveAmong, puppetHost, puppetWorld } from '../host/puppet-host.ts';
import { serve } from '../support/belay.ts';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { startTestHost } from '../support/host.ts';
import { openShell, textOf, viewerOf } from './support.ts';

const exitOf = async (call: Call, id: number) => (await call('terminals.list')).find((each) => each.id === id)?.exit;

test("a shell has the user's variables, a size, colours and an exit status, and nothing of it is stored", async () => {
  const world = puppetWorld();
  Object.assign(world.env, { MY_OWN: 'mine', TMUX: 'outer', CLAUDE_CODE_ENTRYPOINT: 'claude-vscode' });
  const { call } = await startTestHost(world, [claude]);
  const shell = await openShell(call, world.project);

  await shell.type('echo "<$MY_OWN|$TMUX$CLAUDE_CODE_ENTRYPOINT|$COLORTERM|$(basename $PWD)|日本🙂>"\r');
  await shell.until(/<mine\|\|truecolor\|project\|日本🙂>/);
  const colors = { foreground: '#102030', background: '#ffffff' };
  await call('terminals.resize', { id: shell.id, size: { cols: 70, rows: 20 }, colors });
  await shell.type('stty size\r');
  await shell.until(/^20 70$/m);

  await call('terminals.detach', { id: shell.id, viewer: shell.viewer });
  await shell.type(`printf '\\e]11;?\\a\\e[c'; read -rsd c reply; printf '%q\\n' "$reply" >reply; exit 3\r`);
  await expect.poll(() => exitOf(call, shell.id)).toEqual({ code: 3, signal: null });
  expect(readFileSync(join(world.project, 'reply'), 'utf8')).toContain('11;rgb:ffff/ffff/ffff\\E\\\\\\E[?1;2');
  expect(await shell.read()).toMatchObject({ replay: true, ended: true, text: expect.stringContaining('<mine|') });

  const stored = readdirSync(world.dataFolder, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
  expect(stored.filter((it) => readFileSync(join(it.parentPath, it.name)).includes('<mine|'))).toEqual([]);
  await call('terminals.close', { id: shell.id });
  expect(await call('terminals.list')).toEqual([]);
});

test('only an attached viewer holds a flood back, and it misses nothing', async () => {
  const { call, host, world } = await puppetHost();
  const shell = await openShell(call, world.project);
  const lines = 400_000;
  await shell.type(`seq ${lines}; echo "end"ed\r`);
  let text = '';
  while (!text.includes('ended')) {
    const output = await shell.read();
    expect(output.text.length).toBeLessThan(2 * MOST_BEHIND);
    text += output.text;
  }
  expect(text).toContain(Array.from({ length: lines }, (_, index) => `${index + 1}\r\n`).join(''));

  // One viewer's window is reloaded, and the other never reads again.
  const reloaded = host.connect({ kind: 'window' });
  await viewerOf(reloaded.call, shell.id).read();
  await shell.type(`clear; seq ${lines}; touch finished\r`);
  reloaded.close();
  await expect.poll(() => existsSync(join(world.project, 'finished'))).toBe(true);
  expect(await shell.read()).toMatchObject({ replay: true });
  await shell.until(/^399999\n400000$/m);
  expect(textOf(shell.terminal)).toContain('\n398500\n');
});

test('a paste larger than the kernel takes at once arrives whole', async () => {
  const { call, world } = await puppetHost();
  const shell = await openShell(call, world.project);
  const paste = 'pasté '.repeat(100_000);
  await shell.type(`stty raw -echo; echo "go"ing; head -c ${Buffer.byteLength(paste)} >pasted; echo "do"ne\r`);
  await shell.until(/going/);
  await shell.type(paste);
  await shell.until(/done/);
  expect(readFileSync(join(world.project, 'pasted'), 'utf8')).toBe(paste);
});

test('bad requests are refused with the cause, and only the window may ask', async () => {
  const { call, world } = await puppetHost();
  const open = (request: object, as = call) => as('terminals.open', { request } as never);
  await expect(open({ kind: 'shell', cwd: join(world.root, 'gone') })).rejects.toThrow('does not exist');
  await expect(open({ kind: 'signIn', provider: PUPPET })).rejects.toThrow('Sign in from a shell');
  await expect(open({ kind: 'resume', provider: PUPPET, conversationId: '--yolo', cwd: '/' })).rejects.toThrow(
    'not the id of a conversation',
  );
  const script = await connectToHost(world.dataFolder, 'terminal');
  await expect(open({ kind: 'shell', cwd: world.project }, script.call)).rejects.toThrow("Only Belay's window");
  await expect(script.call('terminals.read', { id: 1, viewer: 'v' })).rejects.toThrow("Only Belay's window");
  expect(await call('terminals.list')).toEqual([]);
});

test.runIf(process.platform === 'linux').each(['close', 'quit', 'kill'])('%s leaves no process', async (ending) => {
  const world = puppetWorld();
  const host = await serve(world);
  const shell = await openShell(host.call, world.project);
  await shell.type(
    `nohup sleep 999 >/dev/null & a=$!; b=$(setsid sleep 999 >/dev/null & echo $!); echo "<$$ $a $b>"\r`,
  );
  const pids = (await shell.until(/<(\d+) (\d+) (\d+)>/)).slice(1).map(Number);
  expect(await aliveAmong(...pids)).toHaveLength(3);

  if (ending === 'close') await host.call('terminals.close', { id: shell.id });
  else await host.kill(ending === 'quit' ? 'SIGTERM' : 'SIGKILL');
  await expect.poll(() => aliveAmong(...pids)).toEqual([]);
});

test.runIf(process.platform === 'linux')('no agent, watchdog or other terminal inherits a master', async () => {
  const world = puppetWorld();
  const host = await serve(world);
  const masters = (pid: number) =>
    readdirSync(`/proc/${pid}/fd`).filter((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`).endsWith('ptmx'));
  const children = async () =>
    (await readProcessTable()).filter(({ parent }) => parent === host.pid).map((it) => it.pid);

  // The first terminal is this host's first process, so the watchdog starts while a master is open.
  const closed = await openShell(host.call, world.project);
  await openShell(host.call, world.project);
  await host.call('terminals.close', { id: closed.id });
  await openShell(host.call, world.project);
  const run = await host.call('runs.start', {
    provider: PUPPET,
    cwd: world.project,
    prompt: 'say: hi',
    keepOpen: true,
  });
  await host.call('runs.wait', { id: run.id, timeoutMs: 60_000 });

  expect(masters(host.pid)).toHaveLength(2);
  const held = (await children()).map((pid) => [
    /bash|watchdog|agent/.exec(readProcFile(pid, 'cmdline'))?.[0],
    masters(pid),
  ]);
  expect(held.sort()).toEqual([
    ['agent', []],
    ['bash', []],
    ['bash', []],
    ['watchdog', []],
  ]);
});
