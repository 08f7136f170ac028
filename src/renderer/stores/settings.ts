import { FullPath, type Settings } from '../../shared/settings.ts';
import { membersOf, type Target, targetNamed } from '../../shared/target.ts';
import { call } from '../host/connection.ts';
import { useHost } from './host.ts';

export type SettingName = keyof Settings;
/** The settings that hold a value of this type. */
export type NameOf<Value> = { [Name in SettingName]: Settings[Name] extends Value ? Name : never }[SettingName];

let latest: Promise<unknown> = Promise.resolve();

/** Changes are made in turn, each to what the file holds then, so that none undoes another or an edit by hand. */
export function changeSetting<Name extends SettingName>(
  name: Name,
  change: (value: Settings[Name]) => Settings[Name],
): Promise<void> {
  async function save(): Promise<void> {
    const { values } = await call('settings.get');
    useHost.setState({ settings: await call('settings.update', { [name]: change(values[name]) }) });
  }
  const saved = latest.then(save, save);
  latest = saved;
  return saved;
}

/** Changes what a target has of its own, or each target of a pool. */
export function changeTargets(
  name: string,
  change: (target: Target) => Partial<Pick<Target, 'trustedFolders' | 'providerPaths'>>,
): Promise<void> {
  return changeSetting('targets', (targets) => {
    const members = membersOf(targets, name);
    if (members.length === 0) throw new Error(`“${name}” is no longer a target in Settings.`);
    const changed = members.flatMap((member) => {
      const target = targetNamed(targets, member);
      return target ? [[member, { ...target, ...change(target) }] as const] : [];
    });
    return { ...targets, ...Object.fromEntries(changed) };
  });
}

export function without<Value>(entries: Record<string, Value>, name: string): Record<string, Value> {
  return Object.fromEntries(Object.entries(entries).filter(([each]) => each !== name));
}

export function including(list: string[], item: string): string[] {
  return list.includes(item) ? list : [...list, item];
}

/** Belay would pass over any other path without a word, since it has no folder to start from. */
export function requireFullPath(path: string): void {
  if (FullPath.safeParse(path).success) return;
  throw new Error(`“${path}” is not a full path. Give it from the root, or from ~.`);
}
