import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { builtScript } from '../../installation.ts';
import { type ProcessRow, readProcessTable } from './process-table.ts';

const IDLE_MS = 20_000;

let worker: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
let current: Promise<unknown> = Promise.resolve();
let next: Promise<ProcessRow[]> | undefined;

/**
 * `readProcessTable` in a thread of its own, since it reads two files for each process, and a stuck process can block
 * one. The table is never older than the call, and all who ask during one read share the next.
 */
export function readProcessTableAside(): Promise<ProcessRow[]> {
  // Windows answers without reading files, and its native module is best not unloaded with a thread.
  if (process.platform === 'win32') return readProcessTable();
  if (next) return next;
  const table = current.then(() => {
    next = undefined;
    return read();
  });
  current = table.catch(endThread);
  next = table;
  return table;
}

async function read(): Promise<ProcessRow[]> {
  clearTimeout(idle);
  // Each table is garbage at once, and V8 would otherwise grow the thread by tens of megabytes for it.
  worker ??= new Worker(builtScript('process-table'), {
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 3 },
  });
  worker.ref();
  worker.postMessage(null);
  const [table] = await once(worker, 'message');
  worker.unref();
  idle = setTimeout(endThread, IDLE_MS).unref();
  return table;
}

function endThread(): void {
  void worker?.terminate();
  worker = undefined;
}
