import { spawn } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { collectOutput } from '../process/scope.ts';
import { FAR_END } from './far-end.ts';
import { Tunnel } from './tunnel.ts';

const shell = (script: string) => ({ file: '/bin/sh', args: ['-c', script], env: {}, cwd: '/' });

function connected() {
  const tunnel = new Tunnel();
  const farEnd = spawn(process.execPath, ['-e', FAR_END, '0'], { env: { PATH: '/usr/bin:/bin' } });
  onTestFinished(() => tunnel.cut());
  farEnd.stdout.setEncoding('utf8').on('data', (text: string) => tunnel.write(text));
  async function upload() {
    for (let text = await tunnel.read(); text !== null; text = await tunnel.read()) farEnd.stdin.write(text);
    farEnd.stdin.end();
  }
  void upload();
  return tunnel.openScope();
}

describe.skipIf(process.platform === 'win32')('with its far end', () => {
  test('programs that run at once each get their own bytes, whole, and their own status', async () => {
    const scope = connected();
    const program = fc.record({ bytes: fc.uint8Array(), times: fc.nat(20_000), code: fc.nat(255) });
    const echoes = fc.asyncProperty(fc.array(program, { maxLength: 4 }), async (programs) => {
      const each = programs.map(async ({ bytes, times, code }) => {
        const input = Buffer.concat(Array(times).fill(bytes));
        const { child, ended } = scope.spawn(shell(`cat; exit ${code}`));
        child.stdin.end(input);
        expect((await buffer(child.stdout)).equals(input)).toBe(true);
        expect(await ended).toEqual({ code, signal: null });
      });
      await Promise.all(each);
    });
    await fc.assert(echoes, { numRuns: 10 });
  });

  test('tells of errors, signals and a missing program', async () => {
    const scope = connected();
    expect(await collectOutput(scope.spawn(shell('echo no >&2')))).toEqual({ code: 0, stdout: '', stderr: 'no\n' });
    expect(await scope.spawn(shell('kill $$')).ended).toEqual({ code: null, signal: 'SIGTERM' });
    expect(await scope.spawn({ ...shell(''), file: '/no/such' }).ended).toMatchObject({ code: 127 });
  });
});

test.each(['{"id":1,"data":', '{"id":1}', 'Killed'])('no status is believed after the line %s', async (line) => {
  const tunnel = new Tunnel();
  const scope = tunnel.openScope();
  const { ended } = scope.spawn(shell('true'));
  tunnel.write(`${line}\n{"id":1,"code":0,"signal":null}\n`);
  expect([await ended, await tunnel.read()]).toEqual([{ code: null, signal: null }, null]);
  expect(await scope.spawn(shell('true')).ended).toMatchObject({ code: null });
});
