import { type Access, isSandboxed } from '../../../shared/access.ts';
import type { Boundary } from '../../approvals/confinement/boundary.ts';
import { isInside, lineage, pathStyle } from '../../machines/paths/folders.ts';
import { type Config, merge } from './config.ts';
import { isDenial, liesBelow, type PathRule, pathOf, type UserProfile } from './user-profile.ts';

/** A Codex permission profile, and when Codex asks. */
export interface Policy {
  permissions: string;
  approvalPolicy: 'untrusted' | 'on-request' | 'never';
  /** Defines the profile, for one thread. */
  config: Config;
}

/** Each level has its own name, so that Codex's reply shows which one is in force. */
const profileName = ({ sandbox, approvals }: Access): string => `belay-${sandbox}-${approvals}`;

export interface Abilities {
  /** Whether the sandbox can keep a command from reading a path. */
  hides: boolean;
  /** Whether it can open some hosts, and loopback, without opening all. */
  filtersHosts: boolean;
}

/**
 * For `read-only` and for `auto` in a sandbox. Under `on-request` a command starts either inside the sandbox or,
 * after a card, outside it. A read-only run may ask too, and is refused: under `never` that would leave no trace.
 */
export function confinedPolicy(access: Access, boundary: Boundary, user: UserProfile, can: Abilities): Policy {
  const { writable, closed, hidden, visible, project, canary } = boundary;
  const writes = isSandboxed(access);
  const readable = pathStyle(canary).dirname(canary);
  const literal = (paths: string[], level: PathRule['access']): PathRule[] =>
    paths.map((base) => ({ base, below: '.', access: level }));
  const isWritable = (path: string): boolean => writable.some((root) => isInside(path, root));
  // With any path denied, Codex gives even an allowed command no network, so that `git push` could never work.
  const secrets = writes ? literal(hidden.filter(isWritable), 'read') : literal(can.hides ? hidden : [], 'deny');
  const kept = user.rules.flatMap((rule): PathRule[] => {
    if (isDenial(rule) || (rule.access === 'read' && liesBelow(rule, writable))) return [rule];
    // What a profile opens matters only where it is an exception to what that profile forbids.
    if (user.readsEverywhere && !isException(rule, user)) return [];
    if (writable.includes(pathOf(rule))) return [];
    return [liesBelow(rule, writable) ? rule : { ...rule, access: 'read' }];
  });
  const rules: PathRule[] = [
    ...(user.readsEverywhere ? [{ base: ':root', access: 'read' } as const] : literal([...project, readable], 'read')),
    ...kept.filter((rule) => !isDenial(rule)),
    ...literal(writes && user.readsEverywhere ? [] : visible, 'read'),
    ...literal([...writable, ...pinnedFolders(boundary)], 'write'),
    ...literal(closed, 'read'),
    ...secrets,
    ...kept.filter(isDenial),
  ];
  // With no network at all, a test cannot listen on loopback. The proxy gives each command a loopback of its own.
  const hosts = writes && can.filtersHosts ? boundary.hosts : null;
  const permissions = profileName(access);
  const config = merge(profile(permissions, rules, user, hosts), { shell_environment_policy: { set: boundary.env } });
  return { permissions, approvalPolicy: 'on-request', config };
}

/**
 * Codex guards these in each writable root that has no rule for them. On Linux it makes them for as long as a command
 * runs, and with a `/.git` every folder of the computer looks like part of a repository.
 */
const GUARDED_AT_ROOT = ['/.git', '/.codex', '/.agents', '/.aws'];

/**
 * For `ask`, and for full access. Only `untrusted` makes every command ask, and it first tries an allowed command in
 * the sandbox, then again from the top outside. So here there is no sandbox, beyond what the user's profile denies.
 */
export function openPolicy(access: Access, user: UserProfile, platform: NodeJS.Platform): Policy {
  const { approvals } = access;
  const approvalPolicy = approvals === 'ask' ? 'untrusted' : 'never';
  const filtersHosts = approvals === 'auto' && user.deniedHosts.length > 0;
  if (!user.rules.some(isDenial) && !filtersHosts) {
    return { permissions: ':danger-full-access', approvalPolicy, config: {} };
  }
  const rules: PathRule[] = [
    { base: ':root', access: 'write' },
    ...(platform === 'linux' ? GUARDED_AT_ROOT.map((base): PathRule => ({ base, access: 'write' })) : []),
    ...user.rules.filter((rule) => !isDenial(rule) && isException(rule, user)),
    ...user.rules.filter(isDenial),
  ];
  const permissions = profileName(access);
  const network = { permissions: { [permissions]: { network: { enabled: true } } } };
  return {
    permissions,
    approvalPolicy,
    config: merge(profile(permissions, rules, user, filtersHosts ? ['*'] : null), network),
  };
}

/**
 * A closed file could be replaced by renaming the folder that holds it, unless that is a writable root of its own.
 * Only folders such as `.vscode` and Git's are made one, since on Linux no file can be renamed across such a root.
 */
function pinnedFolders({ writable, closed, hidden, git }: Boundary): string[] {
  const isOpen = (folder: string): boolean => {
    const root = lineage(folder).find((each) => [writable, closed, hidden].some((paths) => paths.includes(each)));
    return root !== undefined && writable.includes(root);
  };
  const holders = [...closed, ...(git && closed.length > 0 ? [git.own] : [])].map((path) =>
    pathStyle(path).dirname(path),
  );
  return holders.filter(
    (folder) =>
      isOpen(folder) && (pathStyle(folder).basename(folder).startsWith('.') || (git && isInside(folder, git.common))),
  );
}

function isException(rule: PathRule, { rules }: UserProfile): boolean {
  const path = pathOf(rule);
  return rules
    .filter(isDenial)
    .map(pathOf)
    .some((denied) => denied === '/' || (!`${path}\n${denied}`.match(/^:/m) && isInside(path, denied)));
}

/** Of two rules for one path the later wins. Without `hosts` there is no network. */
function profile(
  name: string,
  rules: PathRule[],
  { scanDepth, deniedHosts }: UserProfile,
  hosts: string[] | null,
): Config {
  const filesystem = merge(
    scanDepth === undefined ? {} : { glob_scan_max_depth: scanDepth },
    ...rules.map(({ base, below, access }) => {
      const isPattern = below === undefined && /^:|[*?[\]]/.test(base);
      // Under a path, `.` is that path taken literally, so that a folder may be named `[id]`.
      return { [base]: isPattern ? access : { [below ?? '.']: access } };
    }),
  );
  const domains = Object.fromEntries([
    ...(hosts ?? []).map((host) => [host, 'allow']),
    ...deniedHosts.map((host) => [host, 'deny']),
  ]);
  const network = hosts ? { enabled: true, allow_local_binding: true, domains } : { enabled: false };
  // Without this feature an enabled network is an open one, whatever `domains` says.
  return { features: { network_proxy: hosts !== null }, permissions: { [name]: { filesystem, network } } };
}
