import koffi, { type LibraryHandle } from 'koffi';

/** Windows' name for something that it holds open for this process. 0 is none. */
export type Handle = number;

export const ACCESS = { terminate: 0x1, createProcess: 0x80, setQuota: 0x100, queryAll: 0x400, query: 0x1000 } as const;

/** A function of Windows, bound at its first call, so that other systems can load the module that names it. */
export function systemCall<Args extends unknown[]>(library: string, prototype: string): (...args: Args) => number {
  let bound: ReturnType<LibraryHandle['func']> | undefined;
  return (...args) => {
    bound ??= koffi.load(library).func(prototype);
    return Number(bound(...args));
  };
}

export const closeHandle = systemCall<[Handle]>('kernel32.dll', 'int CloseHandle(intptr_t)');

const openProcess = systemCall<[access: number, inherit: 0, pid: number]>(
  'kernel32.dll',
  'intptr_t OpenProcess(uint32_t, int, uint32_t)',
);

/** `undefined` for a process that has gone, or that this one may not touch. */
export function withProcess<T>(pid: number, access: number, use: (process: Handle) => T): T | undefined {
  const handle = openProcess(access, 0, pid);
  if (!handle) return undefined;
  try {
    return use(handle);
  } finally {
    closeHandle(handle);
  }
}
