import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import { isTable } from '../../storage/config-formats/format.ts';
import { type Config, merge, type Settings, tableAt } from './config.ts';

export interface PathRule {
  /** An absolute path or pattern, or a name of Codex's such as `:root`. */
  base: string;
  /** A path or pattern under `base`, which is then taken literally. */
  below?: string;
  access: 'read' | 'write' | 'deny';
}

/** What the user's and the project's own permission profiles forbid. Belay's profiles take their place, and keep it. */
export interface UserProfile {
  rules: PathRule[];
  /** False where a profile lists what may be read, instead of what may not. */
  readsEverywhere: boolean;
  deniedHosts: string[];
  /** How deep Codex looks for the files that a pattern denies. */
  scanDepth?: number;
}

/** `none` is the older word. */
const ACCESS = new Map<unknown, PathRule['access']>([
  ['read', 'read'],
  ['write', 'write'],
  ['deny', 'deny'],
  ['none', 'deny'],
]);

export function readUserProfile(
  { loaded, untrusted }: Omit<Settings, 'projectFolders'>,
  folders: string[],
  home: string,
): UserProfile {
  const own = selectedProfile(loaded);
  const project = selectedProfile(merge(loaded, untrusted));
  const rules = pathRules(own, folders, home);
  const narrows = (rule: PathRule): boolean =>
    rule.access === 'deny' || (rule.access === 'read' && liesBelow(rule, folders) && !rules.some(isDenial));
  const depths = [own, project].map((profile) => tableAt(profile, 'filesystem').glob_scan_max_depth);
  return {
    rules: [...rules, ...(Object.keys(untrusted).length > 0 ? pathRules(project, folders, home).filter(narrows) : [])],
    readsEverywhere: own.extends !== undefined || rules.some(({ base }) => base === ':root' || base === '/'),
    deniedHosts: [own, project].flatMap((profile) =>
      Object.entries(tableAt(profile, 'network', 'domains')).flatMap(([host, verdict]) =>
        verdict === 'deny' ? host : [],
      ),
    ),
    scanDepth: depths.find((depth) => typeof depth === 'number'),
  };
}

export function isDenial({ access }: PathRule): boolean {
  return access === 'deny';
}

export function pathOf({ base, below }: PathRule): string {
  if (base === ':root') return '/';
  return below === undefined || base.startsWith(':') ? base : pathStyle(base).join(base, below);
}

/** Whether the rule is about something inside one of the folders, rather than about a whole one. */
export function liesBelow(rule: PathRule, folders: string[]): boolean {
  const path = pathOf(rule);
  return !path.startsWith(':') && !folders.includes(path) && folders.some((folder) => isInside(path, folder));
}

/** With all that it inherits. `extends` remains only if it comes down from one of Codex's built-in profiles. */
function selectedProfile(config: Config): Config {
  const chain: Config[] = [];
  const seen = new Set<string>();
  let name: unknown = config.default_permissions ?? ':workspace';
  while (typeof name === 'string' && !name.startsWith(':') && !seen.has(name)) {
    seen.add(name);
    const profile = tableAt(config, 'permissions', name);
    chain.unshift(profile);
    name = profile.extends;
  }
  return { ...merge(...chain), extends: name };
}

function pathRules(profile: Config, folders: string[], home: string): PathRule[] {
  const extraRoots = Object.entries(tableAt(profile, 'workspace_roots')).flatMap(([root, on]) => (on ? root : []));
  return Object.entries(tableAt(profile, 'filesystem')).flatMap(([key, value]) => {
    const isRoots = key === ':workspace_roots' || key === ':project_roots';
    const bases = (isRoots ? [...folders, ...extraRoots] : [key]).map((base) => underHome(base, home));
    const entries: [string | undefined, unknown][] = isTable(value)
      ? Object.entries(value)
      : [[isRoots ? '.' : undefined, value]];
    return entries.flatMap(([below, word]) => {
      const access = ACCESS.get(word);
      return access ? bases.map((base) => ({ base, below, access })) : [];
    });
  });
}
