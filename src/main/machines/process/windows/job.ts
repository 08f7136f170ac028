import { ACCESS, closeHandle, type Handle, systemCall, withProcess } from './system.ts';

const EXTENDED_LIMITS = 9;
/** The 64-bit layout of `JOBOBJECT_EXTENDED_LIMIT_INFORMATION`. */
const LIMITS = { size: 144, flags: 16 };
const KILL_ON_CLOSE = 0x2000;
const ANY_JOB = 0;

const create = systemCall<[null, null]>('kernel32.dll', 'intptr_t CreateJobObjectW(void *, void *)');
const configure = systemCall<[Handle, kind: number, value: Buffer, size: number]>(
  'kernel32.dll',
  'int SetInformationJobObject(intptr_t, int, void *, uint32_t)',
);
const assign = systemCall<[job: Handle, process: Handle]>(
  'kernel32.dll',
  'int AssignProcessToJobObject(intptr_t, intptr_t)',
);
const askMembership = systemCall<[process: Handle, job: Handle, answer: Int32Array]>(
  'kernel32.dll',
  'int IsProcessInJob(intptr_t, intptr_t, void *)',
);

export function isInJob(pid: number, job: Handle = ANY_JOB): boolean {
  const answer = new Int32Array(1);
  withProcess(pid, ACCESS.queryAll, (handle) => askMembership(handle, job, answer));
  return answer[0] !== 0;
}

/**
 * Processes that Windows keeps together with all their descendants, orphans too, and ends when the job is closed or
 * this process dies. None may leave: Git Bash takes its children out of any job that permits it.
 */
export class Job {
  #handle: Handle | undefined;

  /** Does nothing for a process that has already gone. */
  add(pid: number): void {
    this.#handle ??= openJob();
    const job = this.#handle;
    withProcess(pid, ACCESS.setQuota | ACCESS.terminate, (handle) => assign(job, handle));
  }

  holds(pid: number): boolean {
    return this.#handle !== undefined && isInJob(pid, this.#handle);
  }

  close(): void {
    if (this.#handle !== undefined) closeHandle(this.#handle);
    this.#handle = undefined;
  }
}

function openJob(): Handle {
  const job = create(null, null);
  const limits = Buffer.alloc(LIMITS.size);
  limits.writeUInt32LE(KILL_ON_CLOSE, LIMITS.flags);
  if (!job || !configure(job, EXTENDED_LIMITS, limits, LIMITS.size)) throw new Error('Windows did not make a job.');
  return job;
}
