import type { Settings } from '../../shared/settings.ts';
import { onMachine, targetNamed } from '../../shared/target.ts';
import type { Machine } from '../machines/machine.ts';
import { pathStyle } from '../machines/paths/folders.ts';
import { underHome } from '../machines/paths/home.ts';
import type { Provider } from './provider.ts';

/** Names the trusted folders and provider paths of a machine that have no effect. They are no error: a drive may be out. */
export async function deadPaths(settings: Settings, machine: Machine, providers: Provider[]): Promise<string[]> {
  const { target, home, files } = machine;
  const { trustedFolders = [], providerPaths = {} } = (target ? targetNamed(settings.targets, target) : settings) ?? {};
  const prefix = target ? `targets.${target}.` : '';
  const ids = providers.map(({ id }) => id);

  async function checkFolder(given: string, key = 'trustedFolders'): Promise<string | null> {
    const folder = underHome(given, home);
    const entry = `${prefix}${key} names ${given}`;
    if (!pathStyle(home).isAbsolute(folder)) return `${entry}, which is relative. Give it from the root or from ~.`;
    if ((await files.kindOf(folder)) === 'folder') return null;
    return `${entry}, which is no folder${onMachine(machine)}, so it ${key === 'projects' ? 'has no effect' : 'trusts nothing'}.`;
  }

  async function checkProgram([id, given]: [string, string]): Promise<string | null> {
    const key = `${prefix}providerPaths.${id}`;
    if (!ids.includes(id)) return `${key} is for no provider. Use one of: ${ids.join(', ')}.`;
    if (await machine.findExecutable(underHome(given, home), machine.env)) return null;
    return `${key} names ${given}, which is no program${onMachine(machine)}.`;
  }

  const projects = Object.keys((target && targetNamed(settings.targets, target)?.projects) || {});
  const checks = [
    ...trustedFolders.map((each) => checkFolder(each)),
    ...projects.map((each) => checkFolder(each, 'projects')),
    ...Object.entries(providerPaths).map(checkProgram),
  ];
  return (await Promise.all(checks)).filter((warning) => warning !== null);
}
