import type { Socket } from 'node:net';
import { expect, test } from 'vitest';
import { proofPipe } from '../../client/address.ts';
import { pidReader } from './peer-pid.ts';

/** A system library whose functions are found by the name in their C declaration. */
const library = (functions: Record<string, (...args: never[]) => unknown>) => () => ({
  func: ((declaration: string) => functions[/(\w+)\(/.exec(declaration)?.[1] ?? '']) as never,
});
const socket = (fd: number) => ({ _handle: { fd } }) as unknown as Socket;

test('macOS: the pid is LOCAL_PEERPID of the socket', () => {
  function getsockopt(fd: number, level: number, name: number, value: Int32Array) {
    value[0] = 4321;
    return fd === 7 && level === 0 && name === 2 ? 0 : -1;
  }
  const read = pidReader('darwin', library({ getsockopt }));
  expect([read(socket(7), undefined), read(socket(8), undefined)]).toEqual([4321, null]);
});

test('Windows: the pid is the owner of the pipe that the proof leads to', () => {
  const closed: number[] = [];
  const kernel = library({
    CreateFileW: (name: string) => (name === proofPipe('mine') ? 12 : -1),
    GetNamedPipeServerProcessId: (pipe: number, pid: Uint32Array) => pipe === 12 && pid.fill(4321) && 1,
    CloseHandle: (pipe: number) => closed.push(pipe),
  });
  const read = pidReader('win32', kernel);
  expect(['mine', 'made up', undefined].map((proof) => read(socket(-1), proof))).toEqual([4321, null, null]);
  expect(closed).toEqual([12]);
  expect(proofPipe('mine')).toMatch(/^\\\\\.\\pipe\\belay-client-[0-9a-f]{64}$/);
});
