import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { shellQuote } from '../../../machines/process/shell-quote.ts';
import { appendItem, jsonFormat, removeAt } from '../../../storage/config-formats/json-format.ts';
import type { HookEntry } from '../../watcher.ts';
import { configFolder } from '../files.ts';

const PATH = ['hooks', 'PermissionRequest'];
/** A week. After the CLI's default of ten minutes the card would go. */
const TIMEOUT_SEC = 604_800;
const OURS = /belay(?:\.cmd)?' hook claude\b/;

const Hook = z.looseObject({ command: z.unknown().optional() });
const Groups = z.array(z.looseObject({ hooks: z.array(Hook).optional() })).default([]);
type Groups = z.infer<typeof Groups>;

const isOurs = ({ command }: z.infer<typeof Hook>): boolean => typeof command === 'string' && OURS.test(command);

/** Without Belay the command ends well and says nothing, so that the CLI shows no error. On Windows Git Bash runs it. */
export function hookGroup(launcher: string, platform: NodeJS.Platform = process.platform): object {
  const path = platform === 'win32' ? launcher.replaceAll('\\', '/') : launcher;
  const command = `${shellQuote(path)} hook claude 2>/dev/null || true`;
  return { hooks: [{ type: 'command', command, timeout: TIMEOUT_SEC }] };
}

function read(text: string): { settings: Record<string, unknown>; events: string[]; groups: Groups } {
  const settings = structuredClone(jsonFormat.parse(text.replace(/^\ufeff/, ''), 'hooks'));
  const hooks = (settings.hooks ?? {}) as Record<string, unknown>;
  const groups = Groups.safeParse(hooks.PermissionRequest).data;
  if (!groups) throw new Error('"hooks.PermissionRequest" must be a list of objects, each with a list of "hooks"');
  return { settings, events: Object.keys(hooks), groups };
}

function keepingBom(text: string, edit: (body: string) => string): string {
  return text.startsWith('\ufeff') ? `\ufeff${edit(text.slice(1))}` : edit(text);
}

/** Whatever held nothing but Belay's hook goes with it. */
function withoutHook(text: string): string {
  const { events, groups } = read(text);
  const index = groups.findIndex(({ hooks }) => hooks?.some(isOurs));
  const hooks = groups[index]?.hooks;
  if (!hooks) return text;
  if (hooks.length > 1) return withoutHook(removeAt(text, [...PATH, index, 'hooks', hooks.findIndex(isOurs)]));
  if (groups.length > 1) return withoutHook(removeAt(text, [...PATH, index]));
  return removeAt(text, events.length > 1 ? PATH : ['hooks']);
}

/** The user's own hooks are left out: their commands may hold keys. */
function ourGroups(text: string): object[] {
  return read(text)
    .groups.map((group) => ({ ...group, hooks: group.hooks?.filter(isOurs) ?? [] }))
    .filter(({ hooks }) => hooks.length > 0);
}

export const hookEntry: HookEntry = {
  file: (cli) => join(configFolder(cli), 'settings.json'),
  show(text) {
    const groups = ourGroups(text);
    return groups.length > 0 ? `"hooks": ${JSON.stringify({ PermissionRequest: groups }, null, 2)}\n` : '';
  },
  add(text, launcher) {
    const group = hookGroup(launcher);
    if (isDeepStrictEqual(ourGroups(text), [group])) return text;
    return keepingBom(text, (body) => appendItem(withoutHook(body), PATH, group));
  },
  remove: (text) => keepingBom(text, withoutHook),
  whyUnheard: (text) =>
    read(text).settings.disableAllHooks === true
      ? 'Its requests stay in the terminal while "disableAllHooks" is set in its settings.'
      : null,
};
