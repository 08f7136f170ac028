import { once } from 'node:events';
import { basename, isAbsolute } from 'node:path';
import spawn from 'cross-spawn';
import type { Input } from '../../shared/api/index.ts';
import type { Machine } from '../machines/machine.ts';
import { underHome } from '../machines/paths/home.ts';
import { hiding } from '../machines/process/descriptors.ts';
import type { Environment } from '../machines/process/environment.ts';
import type { Supervisor } from '../machines/process/supervisor.ts';
import { shellCommand } from './commands.ts';

type Place = Input<'editor.open'>;

const LIKE_CODE = ['code', 'cursor', 'windsurf', 'codium', 'code-insiders', 'antigravity'];
const LIKE_ZED = ['zed', 'zeditor', 'subl'];
const LIKE_IDEA = ['idea', 'webstorm', 'pycharm', 'goland', 'rustrover', 'kate'];
const KNOWN = [...LIKE_CODE, ...LIKE_ZED, ...LIKE_IDEA];
/** On macOS an editor's command is on the `PATH` only if its user has put it there. */
const IN_APPLICATIONS = [
  'Visual Studio Code.app/Contents/Resources/app/bin/code',
  'Cursor.app/Contents/Resources/app/bin/cursor',
  'Sublime Text.app/Contents/SharedSupport/bin/subl',
];

const nameOf = (program: string): string =>
  basename(program.replaceAll('\\', '/')).replace(/(?:64)?\.(?:exe|cmd|sh)$/i, '');

/** The editors to look for, best first. One that `EDITOR` names counts only if it has a window of its own. */
export function editorChoices(env: Environment, platform: NodeJS.Platform): string[] {
  const named = [env.VISUAL, env.EDITOR].map((text) => text?.replace(/(?:\s+--?\w[\w-]*)+$/, '') ?? '');
  const bundled = platform === 'darwin' ? IN_APPLICATIONS.map((path) => `/Applications/${path}`) : [];
  return [...named.filter((program) => KNOWN.includes(nameOf(program))), ...KNOWN, ...bundled];
}

export function editorArguments(program: string, { path, line, column = 1 }: Place): string[] {
  const name = nameOf(program);
  if (line === undefined) return [path];
  if (LIKE_CODE.includes(name)) return ['--goto', `${path}:${line}:${column}`];
  if (LIKE_ZED.includes(name)) return [`${path}:${line}:${column}`];
  return LIKE_IDEA.includes(name) ? ['--line', String(line), path] : [path];
}

/** Never through the system's "open", which would run a file that an agent has made a program. */
export async function openInEditor(
  place: Place,
  setting: string[],
  machine: Machine,
  { privateDescriptors }: Supervisor,
): Promise<void> {
  const { files, home, platform, neutralFolder } = machine;
  if (!isAbsolute(place.path) || !(await files.kindOf(place.path))) {
    throw new Error(`${place.path} is not on this computer.`);
  }
  const { env } = shellCommand(machine.env, platform);
  const [own, ...ownArguments] = setting;
  for (const choice of own ? [underHome(own, home)] : editorChoices(env, platform)) {
    const found = await machine.findExecutable(choice, env);
    if (!found) continue;
    const args = [...ownArguments, ...editorArguments(choice, place)];
    // In no scope, since it is the user's and must outlive Belay.
    const child = hiding(privateDescriptors, ['ignore', 'ignore', 'ignore'], (stdio) =>
      spawn(found.path, args, { env, cwd: neutralFolder, stdio, detached: true }),
    );
    child.unref();
    await once(child, 'spawn');
    return;
  }
  const cause = own ? `Your editor, ${own}, was not found.` : 'No editor was found.';
  throw new Error(`${cause} Set "editor" in settings.json to its command, such as ["code"].`);
}
