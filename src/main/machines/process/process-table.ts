import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { MARKER_VARIABLE } from './environment.ts';
import type { WindowsProcess } from './windows/processes.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Tells a process from a later one with the same pid. */
  started: string;
  marker: string | null;
  /** Whether it is the job that has its terminal's keyboard. Windows does not say, so there it is always set. */
  inForeground: boolean;
}

const PS_DEADLINE_MS = 20_000;
const MARKER = new RegExp(`(?:^|[\\0 ])${MARKER_VARIABLE}=([\\w.-]+)`);

/** Every process that is alive. Zombies are left out. */
export async function readProcessTable(platform: NodeJS.Platform = process.platform): Promise<ProcessRow[]> {
  if (platform === 'linux') return readdirSync('/proc').flatMap((name) => readLinuxRow(Number(name)) ?? []);
  // Loaded on demand, because the command line needs this module and no native one.
  if (platform === 'win32') return toWindowsRows((await import('./windows/processes.ts')).listWindowsProcesses());
  return parsePsTable(await output('/bin/ps', ['-axwwE', '-o', 'pid=,ppid=,pgid=,state=,lstart=,command=']));
}

/** A process, then its parents and the leaders of their groups, the nearest first. Empty if it has gone. */
export async function readLineage(pid: number): Promise<ProcessRow[]> {
  const table = process.platform === 'linux' ? null : await readProcessTable();
  const rows: ProcessRow[] = [];
  const wanted = new Set([pid]);
  for (const each of wanted) {
    const row = table ? table.find((other) => other.pid === each) : readLinuxRow(each);
    if (!row) continue;
    rows.push(row);
    wanted.add(row.parent).add(row.group);
  }
  return rows;
}

async function output(file: string, args: string[]): Promise<string> {
  const env = { ...process.env, LC_ALL: 'C' };
  return (await promisify(execFile)(file, args, { env, maxBuffer: 2 ** 28, timeout: PS_DEADLINE_MS })).stdout;
}

/** Empty for a process that has gone or is another user's. */
export function readProcFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

export function readLinuxRow(pid: number): ProcessRow | null {
  const stat = Number.isInteger(pid) ? readProcFile(pid, 'stat') : '';
  // The name, in brackets, may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, group, , , foregroundGroup] = fields;
  if (!state || state === 'Z') return null;
  return {
    pid,
    parent: Number(parent),
    group: Number(group),
    started: fields[19] ?? '',
    marker: MARKER.exec(readProcFile(pid, 'environ'))?.[1] ?? null,
    inForeground: foregroundGroup === group,
  };
}

export function parsePsTable(text: string): ProcessRow[] {
  return [...text.matchAll(/^ *(\d+) +(\d+) +(\d+) +([^Z\s]\S*) +(.{24}) (.*)$/gm)].map(
    ([, pid, parent, group, state = '', started = '', command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started,
      marker: MARKER.exec(command)?.[1] ?? null,
      inForeground: state.includes('+'),
    }),
  );
}

/** Windows has no process groups, shows no environment, and keeps a parent's pid after that pid has been reused. */
export function toWindowsRows(processes: WindowsProcess[]): ProcessRow[] {
  const startOf = new Map(processes.map(({ pid, started }) => [pid, started]));
  return processes.map(({ pid, parent, started }) => ({
    pid,
    parent: (startOf.get(parent) ?? 0n) > started ? 0 : parent,
    group: pid,
    started: String(started),
    marker: null,
    inForeground: true,
  }));
}
