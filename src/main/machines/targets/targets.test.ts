import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { makeWorld } from '../../../../test/support/world.ts';
import { localFiles } from '../local-machine.ts';
import { remoteFiles } from './remote-files.ts';
import { replyReader } from './replies.ts';
import { sshArguments } from './route.ts';
import { asLine, PROCESS_TABLES, REMOTE_MARKER, RUN_FIRST_LINE, sh } from './scripts.ts';

const env = { PATH: '/usr/bin:/bin' };

function runScript(script: string, after = '', shell = 'sh') {
  const { status, stdout } = spawnSync(shell, ['-c', RUN_FIRST_LINE], { env, input: asLine(script) + after });
  return { status: status ?? -1, output: stdout };
}

test('replies of any bytes come out whole, however the stream is cut', () => {
  const fence = '0123456789abcdef0123456789abcdef';
  const output = fc.tuple(fc.uint8Array(), fc.nat(fence.length - 1));
  const reply = fc.record({
    status: fc.nat(255),
    output: output.map(([bytes, length]) => Buffer.concat([bytes, Buffer.from(`${fence.slice(0, length)}.`)])),
  });
  fc.assert(
    fc.property(fc.array(reply), fc.integer({ min: 1, max: 200 }), (replies, size) => {
      const stream = Buffer.concat(
        replies.flatMap((each) => [each.output, Buffer.from(fence + String(each.status).padStart(3))]),
      );
      const read = replyReader(fence);
      const starts = Array.from({ length: Math.ceil(stream.length / size) }, (_, index) => index * size);
      expect(starts.flatMap((start) => read(stream.subarray(start, start + size)))).toEqual(replies);
    }),
  );
});

test("Belay's own ssh options outrank the user's, and Windows shares no connection", () => {
  const target = { ssh: 'me@big', args: ['-A', '-o', 'BatchMode=no'] };
  const args = sshArguments(target, 'id', 'link', 'darwin');
  expect(args.indexOf('BatchMode=yes')).toBeLessThan(args.indexOf('BatchMode=no'));
  expect(args.indexOf('-a')).toBeGreaterThan(args.indexOf('-A'));
  expect(args).toEqual(expect.arrayContaining(['ControlPath=ssh-id', 'ControlMaster=yes']));
  expect(sshArguments(target, 'id', 'link', 'win32').filter((each) => /^Control(Path|Master)/.test(each))).toEqual([
    'ControlPath=none',
  ]);
});

describe.skipIf(process.platform === 'win32')('in a real shell', () => {
  test.each(['sh', 'bash'])('%s takes any word as text, and leaves the rest of stdin alone', (shell) => {
    const pieces = ["'", '"', '\\', '\\n', '\\c', '\\0101', '\n', '\r', '$(id)', '`', '%s', ' ', '*', '!', '~', '你'];
    const word = fc.array(fc.constantFrom(...pieces)).map((all) => all.join(''));
    fc.assert(
      fc.property(word, word, (text, rest) => {
        expect(String(runScript(sh`printf %s ${text}; cat`, rest, shell).output)).toBe(text + rest);
      }),
      { numRuns: 40 },
    );
  });

  test('a path leads to the same place for a target as for this computer', async () => {
    const world = makeWorld();
    onTestFinished(() => world.dispose());
    const root = world.folder('tree');
    world.folder('tree', 'a', 'b c');
    const links = { near: 'a/b c', far: join(root, 'a'), dangling: 'a/new', loop: 'loop', 'a/up': '..' };
    for (const [name, to] of Object.entries(links)) symlinkSync(to, join(root, name));
    const files = remoteFiles({ ask: async (script) => runScript(script), run: async (script) => runScript(script) });
    const names = fc.constantFrom('a', 'b c', 'near', 'far', 'dangling', 'loop', 'up', 'new', '..', '.', '');
    await fc.assert(
      fc.asyncProperty(fc.array(names, { maxLength: 5 }), async (steps) => {
        const path = [root, ...steps].join('/');
        expect(await files.realPath(path)).toBe(await localFiles.realPath(path));
        expect(await files.kindOf(path)).toBe(await localFiles.kindOf(path));
      }),
      { numRuns: 60 },
    );
  });

  test('a system without /proc finds a marked process through ps', async () => {
    const child = spawn('sleep', ['600'], { env: { ...env, [REMOTE_MARKER]: `${process.pid}.1.` } });
    onTestFinished(() => void child.kill());
    await once(child, 'spawn');
    const rows = String(runScript(`${PROCESS_TABLES}\ntable_from_ps ${process.pid}.`).output).split('\n');
    const marked = rows.map((row) => row.split(' ')).filter((row) => row.at(-1) === '1');
    expect(marked.map(([pid, parent]) => [Number(pid), Number(parent)])).toEqual([[child.pid, process.pid]]);
  });
});
