import { parentPort } from 'node:worker_threads';
import { readProcessTable } from './process-table.ts';

parentPort?.on('message', async () => parentPort?.postMessage(await readProcessTable()));
