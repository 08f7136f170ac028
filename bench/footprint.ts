// What a set of processes costs, read from /proc.
import { readFileSync } from 'node:fs';
import { type ProcessRow, readProcessTable } from '../src/main/machines/process/process-table.ts';

const TICKS_PER_SECOND = 100;
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Proportional set sizes, which count a page that several of the processes share once. */
export function megabytesOf(pids: number[]) {
  const kilobytes = (pid: number) =>
    Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]);
  return sum(pids.map(kilobytes)) / 1024;
}

export function cpuSecondsOf(pids: number[]) {
  const userAndSystem = (pid: number) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11, 13) ?? [];
  return sum(pids.flatMap(userAndSystem).map(Number)) / TICKS_PER_SECOND;
}

/** An app and all below it, its watchdog too, but not the agents that it runs. */
export function ownProcessesOf(root: number) {
  return processesUnder([root], ({ marker }) => marker === null);
}

/** These processes and all below them. */
export async function processesUnder(roots: number[], counts = (_row: ProcessRow) => true) {
  const rows = (await readProcessTable()).filter(counts);
  const from = (pid: number): number[] => [
    pid,
    ...rows.filter(({ parent }) => parent === pid).flatMap((row) => from(row.pid)),
  ];
  return roots.flatMap(from);
}
