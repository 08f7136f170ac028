import { create } from 'zustand';
import { FullPath, Settings } from '../../shared/settings.ts';
import { membersOf, type Target, targetNamed } from '../../shared/target.ts';
import { call } from '../host/connection.ts';
import { expandHome, useHost } from './host.ts';
import { type Consequence, type Counter, consequenceOf } from './setting-consequences.ts';

export type SettingName = keyof Settings;
/** The settings that hold a value of this type. */
export type NameOf<Value> = { [Name in SettingName]: Settings[Name] extends Value ? Name : never }[SettingName];

interface PendingChange extends Consequence {
  answer(agreed: boolean): void;
}

/** The change that waits for the person's word. */
export const usePendingChange = create<{ pending?: PendingChange }>(() => ({}));

/** For a caller that has itself said what the change means, and got the person's word. */
export const AGREED = { agreed: true };

function askPerson(consequence: Consequence): Promise<boolean> {
  return new Promise((resolve) => {
    function answer(agreed: boolean): void {
      usePendingChange.setState({ pending: undefined });
      resolve(agreed);
    }
    usePendingChange.setState({ pending: { ...consequence, answer } });
  });
}

function hostCounter(): Counter {
  return {
    doomed: ({ historyRetentionDays, historyExcludedFolders }) =>
      call('history.countDoomed', { historyRetentionDays, historyExcludedFolders }),
    conversationsIn: async (folder) =>
      (await call('history.list', { project: folder === '*' ? undefined : expandHome(folder), limit: 1 })).total,
    clients: useHost.getState().status?.clients ?? [],
  };
}

let latest: Promise<unknown> = Promise.resolve();

/**
 * Changes are made in turn, each to what the file holds then, so that none undoes another or an edit by hand. One that
 * deletes or widens asks first. Resolves to whether it was saved.
 */
export function changeSetting<Name extends SettingName>(
  name: Name,
  change: (value: Settings[Name]) => Settings[Name],
  { agreed } = { agreed: false },
): Promise<boolean> {
  async function save(): Promise<boolean> {
    let { values } = await call('settings.get');
    // What is not valid is left for the host to refuse, with its reason.
    const changed = agreed ? undefined : Settings.safeParse({ ...values, [name]: change(values[name]) }).data;
    const consequence = changed && (await consequenceOf(values, changed, hostCounter()));
    if (consequence) {
      if (!(await askPerson(consequence))) return false;
      ({ values } = await call('settings.get'));
    }
    useHost.setState({ settings: await call('settings.update', { [name]: change(values[name]) }) });
    return true;
  }
  const saved = latest.then(save, save);
  latest = saved;
  return saved;
}

/** Changes what a target has of its own, or each target of a pool. */
export function changeTargets(
  name: string,
  change: (target: Target) => Partial<Pick<Target, 'trustedFolders' | 'providerPaths'>>,
  options?: typeof AGREED,
): Promise<boolean> {
  return changeSetting(
    'targets',
    (targets) => {
      const members = membersOf(targets, name);
      if (members.length === 0) throw new Error(`“${name}” is no longer a target in Settings.`);
      const changed = members.flatMap((member) => {
        const target = targetNamed(targets, member);
        return target ? [[member, { ...target, ...change(target) }] as const] : [];
      });
      return { ...targets, ...Object.fromEntries(changed) };
    },
    options,
  );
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
