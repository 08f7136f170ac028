import type { Socket } from 'node:net';
import koffi, { type LibraryHandle } from 'koffi';
import { proofPipe } from '../../client/address.ts';

/** `proof` is from the client's greeting. Gives `null` if the kernel cannot say, as across a pid namespace. */
export type PidReader = (socket: Socket, proof: string | undefined) => number | null;

type Load = (name: string | null) => Pick<LibraryHandle, 'func'>;

/** The level and name of the socket option: `SO_PEERCRED`, whose first field is the pid, and `LOCAL_PEERPID`. */
const PEER_OPTION = { linux: [1, 17], darwin: [0, 2] } as const;

const GENERIC_READ = 0x8000_0000;
const OPEN_EXISTING = 3;
/** `SECURITY_SQOS_PRESENT` with no level: the pipe's owner may not act as the host. */
const ANONYMOUS = 0x0010_0000;
const INVALID_HANDLE = -1;

/** Asks the kernel which process is at the other end of a connection. Node has no call for that. */
export function pidReader(platform: NodeJS.Platform = process.platform, load: Load = koffi.load): PidReader {
  if (platform === 'win32') return pipeOwnerReader(load('kernel32.dll'));
  const getsockopt = load(null).func('int getsockopt(int, int, int, _Out_ int *value, _Inout_ uint32_t *length)');
  return (socket) => {
    const descriptor = (socket as Socket & { _handle: { fd: number } | null })._handle?.fd ?? -1;
    const value = new Int32Array(3);
    const option = PEER_OPTION[platform === 'darwin' ? 'darwin' : 'linux'];
    return (getsockopt(descriptor, ...option, value, [value.byteLength]) === 0 && value[0]) || null;
  };
}

/** Node hides the handle of an accepted pipe. So a client holds a pipe of its own, and Windows says whose that is. */
function pipeOwnerReader(kernel: ReturnType<Load>): PidReader {
  const open = kernel.func(
    'intptr_t __stdcall CreateFileW(const char16_t *, uint32_t, uint32_t, void *, uint32_t, uint32_t, void *)',
  );
  const ownerOf = kernel.func('int __stdcall GetNamedPipeServerProcessId(intptr_t, _Out_ uint32_t *pid)');
  const close = kernel.func('int __stdcall CloseHandle(intptr_t)');
  return (_socket, proof) => {
    if (proof === undefined) return null;
    const pipe = open(proofPipe(proof), GENERIC_READ, 0, null, OPEN_EXISTING, ANONYMOUS, null);
    if (Number(pipe) === INVALID_HANDLE) return null;
    const pid = new Uint32Array(1);
    const known = ownerOf(pipe, pid);
    close(pipe);
    return (known && pid[0]) || null;
  };
}
