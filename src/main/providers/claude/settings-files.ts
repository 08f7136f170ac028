import { z } from 'zod';
import { type Files, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SettingsPlace } from '../provider.ts';
import { foldersFromRepository } from '../repository.ts';
import { readRestrictions } from '../settings-text.ts';
import { configFolder } from './files.ts';

export const Fields = z.record(z.string(), z.unknown()).catch(() => ({}));
export type Fields = z.infer<typeof Fields>;

export interface SettingsFile {
  values: Fields;
  /** What its paths start from. */
  base: string;
}

export interface SettingsFiles {
  user: SettingsFile;
  project: SettingsFile[];
}

/** Rejects if one is damaged: the CLI would skip it, and with it whatever it forbids. */
export async function readSettingsFiles({ cli, cwd }: SettingsPlace): Promise<SettingsFiles> {
  const { files } = cli.machine;
  const { join } = pathStyle(cwd);
  async function read(base: string, ...names: string[]): Promise<SettingsFile> {
    return { values: await readRestrictions(files, join(base, ...names), Fields), base };
  }

  const folders = await foldersFromRepository(files, cwd);
  const [root = cwd] = folders;
  const checkout = await mainCheckout(files, root);
  const [user, ...project] = await Promise.all([
    read(configFolder(cli), 'settings.json'),
    ...folders
      .filter((folder) => join(folder, '.claude') !== configFolder(cli))
      .flatMap((folder) => ['settings.json', 'settings.local.json'].map((name) => read(folder, '.claude', name))),
    // Git ignores this file, so a worktree has no copy of it.
    ...(checkout ? [read(checkout, '.claude', 'settings.local.json').then((file) => ({ ...file, base: root }))] : []),
  ]);
  return { user, project };
}

/** `null` unless `root` is a linked worktree. */
async function mainCheckout(files: Files, root: string): Promise<string | null> {
  const { join, resolve } = pathStyle(root);
  const link = (await readText(files, join(root, '.git'))) ?? '';
  const checkout = /^gitdir: (.+)[\\/]\.git[\\/]worktrees[\\/]/.exec(link)?.[1];
  return checkout ? resolve(root, checkout) : null;
}
