import { ACCESS, closeHandle, type Handle, systemCall, withProcess } from './system.ts';

export interface WindowsProcess {
  pid: number;
  /** May since have been given to another process. */
  parent: number;
  started: bigint;
}

const ALL_PROCESSES = 0x2;
const INVALID_HANDLE = -1;
/** The 64-bit layout of `PROCESSENTRY32W`. */
const ENTRY = { size: 568, pid: 8, parent: 32 };

const snapshot = systemCall<[flags: number, pid: 0]>(
  'kernel32.dll',
  'intptr_t CreateToolhelp32Snapshot(uint32_t, uint32_t)',
);
const first = systemCall<[Handle, entry: Buffer]>('kernel32.dll', 'int Process32FirstW(intptr_t, void *)');
const next = systemCall<[Handle, entry: Buffer]>('kernel32.dll', 'int Process32NextW(intptr_t, void *)');
const times = systemCall<[Handle, started: Buffer, exited: Buffer, inKernel: Buffer, inUser: Buffer]>(
  'kernel32.dll',
  'int GetProcessTimes(intptr_t, void *, void *, void *, void *)',
);

/** Those that this user may look at. It starts no program, since PowerShell is slow and may be forbidden. */
export function listWindowsProcesses(): WindowsProcess[] {
  const list = snapshot(ALL_PROCESSES, 0);
  if (list === INVALID_HANDLE) throw new Error('Windows did not list its processes.');
  const found: WindowsProcess[] = [];
  const [entry, start, unused] = [Buffer.alloc(ENTRY.size), Buffer.alloc(8), Buffer.alloc(8)];
  entry.writeUInt32LE(ENTRY.size);
  for (let hasEntry = first(list, entry); hasEntry; hasEntry = next(list, entry)) {
    const pid = entry.readUInt32LE(ENTRY.pid);
    if (withProcess(pid, ACCESS.query, (handle) => times(handle, start, unused, unused, unused)))
      found.push({ pid, parent: entry.readUInt32LE(ENTRY.parent), started: start.readBigUInt64LE() });
  }
  closeHandle(list);
  return found;
}
