import { z } from 'zod';

/** One line of an agent's resolved rules. The last that matches wins. */
export const Rule = z.object({ permission: z.string(), pattern: z.string(), action: z.enum(['allow', 'ask', 'deny']) });
export type Rule = z.infer<typeof Rule>;

export type Permissions = Record<string, Rule['action'] | Record<string, Rule['action']>>;

/** A rule of one tool. */
type Line = Pick<Rule, 'pattern' | 'action'>;

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };
/** `external_directory` is here because it grants no action: a call that passes it still needs its own permission. */
const READING = ['read', 'glob', 'grep', 'list', 'todowrite', 'skill', 'external_directory'];
/** A sub-agent ignores these rules, so `task` is opened only for those that Belay defines. The others need OpenCode's own interface. */
const NEVER = ['task', 'question', 'plan_enter', 'plan_exit'];
/** The config takes no patterns for these. */
const PLAIN = ['todowrite', 'doom_loop', 'webfetch', 'websearch'];

interface Limits {
  readOnly: boolean;
  addDirs: string[];
  /** Tools to deny whatever the rules say. */
  withheld: string[];
  /** The rules of a project whose config OpenCode does not load. They can only take permissions away. */
  projectRules: Rule[];
}

/** The user's rules, tightened: a denial stands, reading stays as it was, and all else asks. A read-only run keeps only reading and the shell. */
export function tighten(rules: Rule[], { readOnly, addDirs, withheld, projectRules }: Limits): Permissions {
  const names = [
    ...new Set(['*', ...[...rules, ...projectRules].map(({ permission }) => permission), ...READING, 'bash']),
  ];
  // A later key wins, so the narrower come last: wildcards by length, then plain names.
  const breadth = (name: string) => (/[*?]/.test(name) ? name.length : Number.MAX_SAFE_INTEGER);
  const denied = [...NEVER, ...withheld];
  const entries = names
    .filter((name) => !denied.includes(name))
    .sort((a, b) => breadth(a) - breadth(b))
    .map((name) => {
      const applies = ({ permission }: Rule): boolean => matches(permission, name);
      const own = rules.filter(applies);
      const opened = name === 'external_directory' ? withFolders(own, addDirs) : own;
      const isOff = readOnly && name !== 'bash';
      const patterns = new Map<string, Rule['action']>([['*', isOff ? 'deny' : 'ask']]);
      for (const { pattern, action } of narrowed(opened, projectRules.filter(applies))) {
        patterns.delete(pattern);
        patterns.set(pattern, READING.includes(name) ? action : isOff || action === 'deny' ? 'deny' : 'ask');
      }
      return [name, PLAIN.includes(name) ? patterns.get('*') : Object.fromEntries(patterns)];
    });
  return Object.fromEntries([...entries, ...denied.map((name) => [name, 'deny'])]);
}

/** What the user's and the project's rules say of starting this sub-agent: the stricter of the two. */
export function taskAction(subAgent: string, ...sources: Rule[][]): Rule['action'] {
  const applies = ({ permission, pattern }: Rule): boolean => matches(permission, 'task') && matches(pattern, subAgent);
  const actions = sources.map((rules) => rules.findLast(applies)?.action ?? 'allow');
  return actions.reduce((a, b) => (STRICTNESS[a] > STRICTNESS[b] ? a : b), 'allow');
}

/** OpenCode follows a link out of the project without noticing, so Belay must see each path that these tools get. */
const READS_PATHS = ['read', 'glob', 'grep', 'list'];

export function withReadsAsked(permissions: Permissions): Permissions {
  const asked = READS_PATHS.map((name) => {
    const lines = linesOf(permissions, name).map(({ pattern, action }) => [
      pattern,
      action === 'deny' ? 'deny' : 'ask',
    ]);
    return [name, Object.fromEntries(lines)];
  });
  return { ...permissions, ...Object.fromEntries(asked) };
}

/** Whether the user's own rules want a card, for any of the spellings that OpenCode may match them against. */
export function asksAbout(permissions: Permissions, tool: string, spellings: string[]): boolean {
  const lines = linesOf(permissions, tool);
  return spellings.some((text) => lines.findLast(({ pattern }) => matches(pattern, text))?.action === 'ask');
}

function linesOf(permissions: Permissions, tool: string): Line[] {
  const patterns = permissions[tool] ?? {};
  return Object.entries(typeof patterns === 'string' ? { '*': patterns } : patterns).map(([pattern, action]) => ({
    pattern,
    action,
  }));
}

/** Opens the run's extra folders, except for the places in them that the user denied by name. */
function withFolders(rules: Rule[], folders: string[]): Line[] {
  if (folders.length === 0) return rules;
  const opened = folders.map((folder) => ({ pattern: `${folder.replaceAll('\\', '/')}/*`, action: 'allow' as const }));
  return [...rules, ...opened, ...rules.filter(({ pattern, action }) => action === 'deny' && pattern !== '*')];
}

/** The stricter of the user's and the project's verdicts. Where two patterns only partly overlap, it errs to strict. */
function narrowed(own: Line[], project: Line[]): Line[] {
  // An allowance matters only as an exception to one of the project's earlier restrictions.
  const first = project.findIndex(({ action }) => action !== 'allow');
  return first < 0 ? own : [...own, ...project.slice(first).flatMap((line) => noLooserThan(own, line))];
}

/** The last match wins, so a project's line is followed by the user's lines that it would otherwise override. */
function noLooserThan(own: Line[], line: Line): Line[] {
  if (line.action === 'deny') return [line];
  const atLeast = (floor: Rule['action'], { pattern, action }: Line): Line => ({
    pattern,
    action: STRICTNESS[action] > STRICTNESS[floor] ? action : floor,
  });
  let lines = [line];
  for (const mine of own) {
    if (covers(mine.pattern, line.pattern)) lines = [atLeast(mine.action, line)];
    else if (covers(line.pattern, mine.pattern)) lines.push(atLeast(line.action, mine));
    else if (mine.action === 'deny') lines.push(mine);
    else lines = lines.map((each) => atLeast(mine.action, each));
  }
  return lines;
}

/** Whether everything that matches `inner` also matches `outer`. A `?` stands for one character, never for a `*`. */
function covers(outer: string, inner: string): boolean {
  return outer === inner || (!outer.includes('?') && matches(outer, inner));
}

/** Without a regular expression, which a project's pattern with many `*` could make run for minutes. */
function matches(wildcard: string, text: string): boolean {
  let ends = new Set([0]);
  for (const sign of wildcard.split('')) {
    const [first] = ends;
    if (first === undefined) return false;
    ends = new Set(
      sign === '*'
        ? Array.from({ length: text.length - first + 1 }, (_, offset) => first + offset)
        : [...ends].flatMap((end) => (end < text.length && (sign === '?' || sign === text[end]) ? end + 1 : [])),
    );
  }
  return ends.has(text.length);
}
