import { pathStyle } from '../machines/paths/folders.ts';
import type { SessionContext } from './provider.ts';
import { foldersFromRepository } from './repository.ts';

const AND = new Intl.ListFormat('en-GB');

/** Those of the names that the project has, in the run's folder or one above it. */
export async function presentInProject(
  { cli, cwd }: Pick<SessionContext, 'cli' | 'cwd'>,
  names: string[],
): Promise<string[]> {
  const { files } = cli.machine;
  const folders = await foldersFromRepository(files, cwd);
  const isPresent = async (name: string): Promise<boolean> =>
    (await Promise.all(folders.map((folder) => files.kindOf(pathStyle(cwd).join(folder, name))))).some(Boolean);
  const found = await Promise.all(names.map(isPresent));
  return names.filter((_, index) => found[index]);
}

/** In an untrusted folder, warns that the agent goes without these `parts` of the project's configuration. */
export function sayWhatStaysOff(
  { cli, trusted, emit }: Pick<SessionContext, 'cli' | 'trusted' | 'emit'>,
  label: string,
  parts: string[],
): void {
  if (trusted || parts.length === 0) return;
  const { target } = cli.machine;
  const setting = `${target ? `targets.${target}.` : ''}trustedFolders`;
  const text =
    `This folder is not trusted, so ${label} runs without the project's ${AND.format(parts)}. ` +
    `To load them, choose "Trust this folder" in the run's menu, or add the project to ${setting} in Settings.`;
  emit({ type: 'notice', level: 'warning', text });
}
