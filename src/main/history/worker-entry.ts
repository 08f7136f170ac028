import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { messageOf } from '../../shared/failure.ts';
import { HISTORY_READERS } from '../providers/history-readers.ts';
import { explainStorageError, sqliteCode } from '../storage/database.ts';
import { type EngineHost, type EngineOptions, openEngine } from './engine.ts';

const options = workerData as EngineOptions;
const port = parentPort as MessagePort;

// If this throws, the thread ends and the host is told why.
const engine = openEngine(options, HISTORY_READERS, {
  changed: () => void host.changed(),
  forgetRuns: (runs) => host.forgetRuns(runs),
});

/** An error loses its code on the way to the host, so it is put into words here. */
async function call(method: keyof typeof engine, args: unknown[]): Promise<unknown> {
  try {
    return await (engine[method] as (...args: unknown[]) => unknown)(...args);
  } catch (error) {
    throw new Error(sqliteCode(error) ? explainStorageError(error, options.historyPath) : messageOf(error));
  }
}

const host = createBirpc<EngineHost>(
  { call },
  {
    post: (data) => port.postMessage(data),
    on: (receive) => port.on('message', receive),
    eventNames: ['changed'],
    timeout: -1,
  },
);
