import { messageOf } from '../../../shared/failure.ts';
import { Commands } from '../../../shared/project.ts';
import { type Files, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { parseJsonFile } from '../../storage/settings/settings-file.ts';

const PROJECT_FILE = 'belay.json';

/** The commands that a checkout's `belay.json` has now, or `null` without one. Throws if it cannot be used. */
export async function readProjectFile(files: Files, top: string): Promise<Commands | null> {
  const path = pathStyle(top).join(top, PROJECT_FILE);
  const text = await readText(files, path);
  if (text === null) return null;
  try {
    if (text === undefined) throw new Error('it is no readable text file');
    // Other keys are dropped: above all `access`, which only Settings can give.
    return parseJsonFile(text, Commands.strip());
  } catch (error) {
    throw new Error(`${path} cannot be used: ${messageOf(error)}.`);
  }
}
