import koffi from 'koffi';
import type { Environment } from '../environment.ts';
import { readLineage } from '../process-table.ts';
import { isInJob } from './job.ts';
import { ACCESS, closeHandle, type Handle, systemCall, withProcess } from './system.ts';
import { runsAsThisUser } from './token.ts';

const PARENT_PROCESS = 0x2_0000;
/** `CREATE_UNICODE_ENVIRONMENT`, `EXTENDED_STARTUPINFO_PRESENT` and `CREATE_NO_WINDOW`. */
const FLAGS = 0x400 | 0x8_0000 | 0x800_0000;
/** The 64-bit layouts of `STARTUPINFOEXW` and `PROCESS_INFORMATION`. */
const STARTUP = { size: 112, attributes: 104 };
const STARTED = { size: 24, process: 0, thread: 8 };
/** More than a list of one attribute takes. */
const LIST_BYTES = 256;
const HANDLE_BYTES = 8;

const desktopWindow = systemCall<[]>('user32.dll', 'intptr_t GetShellWindow()');
const ownerOf = systemCall<[window: Handle, pid: Uint32Array]>(
  'user32.dll',
  'uint32_t GetWindowThreadProcessId(intptr_t, void *)',
);
const makeList = systemCall<[list: unknown, count: 1, flags: 0, size: BigUint64Array]>(
  'kernel32.dll',
  'int InitializeProcThreadAttributeList(void *, uint32_t, uint32_t, void *)',
);
const addToList = systemCall<[list: unknown, flags: 0, name: number, value: unknown, size: number, null, null]>(
  'kernel32.dll',
  'int UpdateProcThreadAttribute(void *, uint32_t, uintptr_t, void *, size_t, void *, void *)',
);
const createProcess = systemCall<
  [file: string, line: Buffer, null, null, 0, flags: number, env: Buffer, cwd: string, startup: Buffer, started: Buffer]
>('kernel32.dll', 'int CreateProcessW(str16, void *, void *, void *, int, uint32_t, void *, str16, void *, void *)');
const waitFor = systemCall<[Handle, ms: number]>('kernel32.dll', 'uint32_t WaitForSingleObject(intptr_t, uint32_t)');

interface Program {
  file: string;
  /** Paths of files, and flags: none holds a quote or ends with a backslash. */
  args: string[];
  env: Environment;
  cwd: string;
}

/**
 * Runs a program outside the jobs that this process is in, and blocks until it ends. Codex, for one, keeps its MCP
 * servers in a job that nothing may leave and that ends with it. A new process takes the jobs of the parent that it is
 * given, so it is given Explorer or, without a desktop, the farthest ancestor. It takes that parent's user as well, so
 * only this user's will do. Does nothing if there is no such parent, or no job to leave.
 */
export async function runOutsideJobs(program: Program, limitMs: number): Promise<void> {
  if (!isInJob(process.pid)) return;
  const explorer = new Uint32Array(1);
  ownerOf(desktopWindow(), explorer);
  const ancestors = (await readLineage(process.pid)).map(({ pid }) => pid).reverse();
  for (const parent of [...explorer, ...ancestors]) {
    const child = withProcess(
      parent,
      ACCESS.createProcess | ACCESS.query,
      (handle) => runsAsThisUser(handle) && startUnder(handle, program),
    );
    if (!child) continue;
    waitFor(child, limitMs);
    closeHandle(child);
    return;
  }
}

function startUnder(parent: Handle, { file, args, env, cwd }: Program): Handle | undefined {
  // The list points to its value, so neither may be in memory that JavaScript could move.
  const [list, value] = [koffi.alloc('uint8_t', LIST_BYTES), koffi.alloc('intptr_t', 1)];
  koffi.encode(value, 'intptr_t', parent);
  const [startup, started] = [Buffer.alloc(STARTUP.size), Buffer.alloc(STARTED.size)];
  startup.writeUInt32LE(STARTUP.size);
  startup.writeBigUInt64LE(koffi.address(list), STARTUP.attributes);
  const wide = (text: string): Buffer => Buffer.from(`${text}\0`, 'utf16le');
  const line = wide([file, ...args].map((word) => `"${word}"`).join(' '));
  const variables = Object.entries(env).map(([name, text]) => `${name}=${text}\0`);
  const isStarted =
    makeList(list, 1, 0, BigUint64Array.of(BigInt(LIST_BYTES))) &&
    addToList(list, 0, PARENT_PROCESS, value, HANDLE_BYTES, null, null) &&
    createProcess(file, line, null, null, 0, FLAGS, wide(variables.sort().join('')), cwd, startup, started);
  for (const memory of [list, value]) koffi.free(memory);
  if (!isStarted) return undefined;
  closeHandle(Number(started.readBigInt64LE(STARTED.thread)));
  return Number(started.readBigInt64LE(STARTED.process));
}
