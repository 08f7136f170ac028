import { readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Cli } from '../../process/cli.ts';

export function codexHome(cli: Cli): string {
  return cli.env.CODEX_HOME || join(cli.home, '.codex');
}

/** The folder itself first, the root of the disk last. */
export function lineage(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...lineage(parent)];
}

/** The text of each readable file with that ending under a folder, which need not exist. */
export async function readFilesUnder(folder: string, ending: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const paths = names.filter((name) => name.endsWith(ending)).map((name) => join(folder, name));
  const texts = await Promise.all(paths.sort().map((path) => readFile(path, 'utf8').catch(() => [])));
  return texts.flat().map((text) => text.replace(/^\uFEFF/, ''));
}
