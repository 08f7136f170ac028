import { pathStyle } from '../../paths/folders.ts';
import type { Cli } from '../../process/cli.ts';
import { readText } from '../../process/machine.ts';

export function codexHome({ env, home }: Cli): string {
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
