import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { readProcessTable } from '../../src/main/machines/process/process-table.ts';
import type { World } from '../support/world.ts';

export const FULL_ACCESS = { sandbox: 'danger-full-access', approvals: 'auto' } as const;

/** With a space and accents in its path and in a file's name. */
export function makeProject(world: World): string {
  const project = world.folder('home', 'Mön projét');
  world.write(join(project, 'docs', 'résumé 1.txt'), 'needle in a file\n');
  return project;
}

/** For Claude Code, whose `run:` needs Git Bash. */
export const inPowerShell = (command: string) => `tool: PowerShell ${JSON.stringify({ command })}`;

/** A command that never ends, and leaves a process whose parent has gone: nothing but a job can find that one. */
export function endlessCommand(world: World, project: string, name: string) {
  const script = `const [role] = process.argv.slice(2);
const start = (next) => require('node:child_process').spawn(process.execPath, [__filename, next], { detached: true, stdio: 'ignore' }).unref();
if (role === 'command') start('parent');
if (role === 'parent') start('orphan');
else setInterval(() => {}, 1000);
require('node:fs').writeFileSync(__filename + '.' + role, String(process.pid));`;
  const file = world.write(join(project, `${name}.cjs`), script);
  const pidOf = (role: string) => (existsSync(`${file}.${role}`) ? Number(readFileSync(`${file}.${role}`)) : 0);
  return {
    command: `node ${name}.cjs command`,
    /** Those of the command and of the orphan, once it is one. */
    async pids() {
      await expect.poll(() => ['command', 'parent', 'orphan'].every(pidOf)).toBe(true);
      await expect.poll(() => aliveAmong([pidOf('parent')])).toEqual([]);
      const pids = ['command', 'orphan'].map(pidOf);
      expect(await aliveAmong(pids)).toEqual(pids);
      return pids;
    },
  };
}

export async function aliveAmong(pids: number[]): Promise<number[]> {
  const table = await readProcessTable();
  return pids.filter((pid) => table.some((row) => row.pid === pid));
}
