import { readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Cli } from '../../machines/process/cli.ts';

export function codexHome({ env, home }: Pick<Cli, 'env' | 'home'>): string {
  return env.CODEX_HOME || pathStyle(home).join(home, '.codex');
}

/** The text of each file with that ending under a folder, which need not exist; `undefined` where it is unreadable. */
export async function readFilesUnder(
  { machine }: Cli,
  folder: string,
  ending: string,
): Promise<(string | undefined)[]> {
  const paths = await machine.files.glob(folder, `**/*${ending}`);
  return (await Promise.all(paths.map((path) => readText(machine.files, path)))).filter((text) => text !== null);
}
