import { closeHandle, type Handle, systemCall } from './system.ts';

export const THIS_PROCESS: Handle = -1;
export const TOKEN = { duplicate: 0x2, impersonate: 0x4, query: 0x8 } as const;

const USER = 1;
/** In a 64-bit `TOKEN_USER`, the id itself follows a pointer to it and its attributes. */
const ID = { offset: 16, maxBytes: 68 };

const openToken = systemCall<[process: Handle, access: number, token: [Handle]]>(
  'advapi32.dll',
  'int OpenProcessToken(intptr_t, uint32_t, _Out_ intptr_t *token)',
);
const readToken = systemCall<[token: Handle, kind: number, value: Buffer, size: number, used: Uint32Array]>(
  'advapi32.dll',
  'int GetTokenInformation(intptr_t, int, void *, uint32_t, void *)',
);

/** A token says whom a process runs as. `undefined` if it may not be opened. */
export function withToken<T>(process: Handle, access: number, use: (token: Handle) => T): T | undefined {
  const token: [Handle] = [0];
  if (!openToken(process, access, token)) return undefined;
  try {
    return use(token[0]);
  } finally {
    closeHandle(token[0]);
  }
}

export function runsAsThisUser(process: Handle): boolean {
  const user = userOf(process);
  return user !== undefined && user === userOf(THIS_PROCESS);
}

function userOf(process: Handle): string | undefined {
  const value = Buffer.alloc(ID.offset + ID.maxBytes);
  const isRead = withToken(process, TOKEN.query, (token) =>
    readToken(token, USER, value, value.length, new Uint32Array(1)),
  );
  return isRead ? value.toString('hex', ID.offset) : undefined;
}
