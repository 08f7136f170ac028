import { literally } from '../../approvals/rules/reading/hidden-files.ts';
import { readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SettingsPlace } from '../provider.ts';

/** From `.geminiignore`, whose exceptions are left out: those files then ask. */
export async function hiddenFiles({ cli, cwd }: SettingsPlace): Promise<string[]> {
  const text = await readText(cli.machine.files, pathStyle(cwd).join(cwd, '.geminiignore'));
  return (text ?? '')
    .split(/\r?\n/)
    .map((line) => line.trim().replace(/\/$/, ''))
    .filter((line) => /^[^#!]/.test(line))
    .map((line) => `${literally(cwd)}/${line.includes('/') ? line.replace(/^\//, '') : `**/${line}`}`);
}
