import { readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SessionContext } from '../provider.ts';
import { geminiFolder } from './account.ts';
import { systemSettingsFiles } from './restrictions.ts';

/** Whether a process that starts now may load a hook. An extension may bring one, or link to a folder that does. */
export async function mayHaveHooks({ cli, cwd, trusted }: SessionContext): Promise<boolean> {
  const { files } = cli.machine;
  const ofProject = trusted ? [pathStyle(cwd).join(cwd, '.gemini', 'settings.json')] : [];
  const settings = [geminiFolder(cli, 'settings.json'), ...systemSettingsFiles(cli), ...ofProject];
  const [texts, extensions] = await Promise.all([
    Promise.all(settings.map((path) => readText(files, path))),
    files.glob(geminiFolder(cli, 'extensions'), '*'),
  ]);
  return extensions.length > 0 || texts.some((text) => text?.includes('"hooks"'));
}
