import { z } from 'zod';

/** One line of an agent's resolved rules. The last that matches wins. */
export const Rule = z.object({ permission: z.string(), pattern: z.string(), action: z.enum(['allow', 'ask', 'deny']) });
export type Rule = z.infer<typeof Rule>;

export type Permissions = Record<string, Rule['action'] | Record<string, Rule['action']>>;

/** `external_directory` only lets a call go on to its own permission. */
const READING = ['read', 'glob', 'grep', 'list', 'todowrite', 'skill', 'external_directory'];
/** A sub-agent ignores these rules and its questions never arrive. The others need OpenCode's own interface. */
const NEVER = ['task', 'question', 'plan_enter', 'plan_exit'];
/** The config takes no patterns for these. */
const PLAIN = ['todowrite', 'doom_loop', 'webfetch', 'websearch'];

interface Limits {
  readOnly: boolean;
  addDirs: string[];
  /** Tools to deny whatever the rules say. */
  withheld: string[];
}

/** The user's rules, tightened: a denial stands, reading stays as it was, and all else asks or, if read-only, is denied. */
export function tighten(rules: Rule[], { readOnly, addDirs, withheld }: Limits): Permissions {
  const names = [...new Set(['*', ...rules.map(({ permission }) => permission), ...READING])];
  // A later key wins, so the narrower come last: wildcards by length, then plain names.
  const breadth = (name: string) => (/[*?]/.test(name) ? name.length : Number.MAX_SAFE_INTEGER);
  const denied = [...NEVER, ...withheld];
  const entries = names
    .filter((name) => !denied.includes(name))
    .sort((a, b) => breadth(a) - breadth(b))
    .map((name) => {
      const own = rules.filter(({ permission }) => matches(permission, name));
      const patterns = new Map<string, Rule['action']>([['*', readOnly ? 'deny' : 'ask']]);
      for (const { pattern, action } of name === 'external_directory' ? withFolders(own, addDirs) : own) {
        patterns.delete(pattern);
        patterns.set(pattern, READING.includes(name) ? action : readOnly || action === 'deny' ? 'deny' : 'ask');
      }
      return [name, PLAIN.includes(name) ? patterns.get('*') : Object.fromEntries(patterns)];
    });
  return Object.fromEntries([...entries, ...denied.map((name) => [name, 'deny'])]);
}

/** Opens the run's extra folders, except for the places in them that the user denied by name. */
function withFolders(rules: Rule[], folders: string[]): Pick<Rule, 'pattern' | 'action'>[] {
  if (folders.length === 0) return rules;
  const opened = folders.map((folder) => ({ pattern: `${folder.replaceAll('\\', '/')}/*`, action: 'allow' as const }));
  return [...rules, ...opened, ...rules.filter(({ pattern, action }) => action === 'deny' && pattern !== '*')];
}

function matches(wildcard: string, name: string): boolean {
  const source = wildcard.replace(/[^\w]/g, (sign) => (sign === '*' ? '.*' : sign === '?' ? '.' : `\\${sign}`));
  return new RegExp(`^${source}$`, 's').test(name);
}
