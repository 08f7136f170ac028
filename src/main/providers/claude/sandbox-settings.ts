import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import type { Boundary } from '../../approvals/confinement/boundary.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import type { SessionContext } from '../provider.ts';
import { configFolder } from './files.ts';

/** These outrank the user's. `allowUnsandboxedCommands` is left to them, since Belay asks before each such command. */
const SWITCHES = {
  enabled: true,
  failIfUnavailable: true,
  limits: 'all',
  // Each lets a command start something outside the sandbox.
  allowNestedUserNamespaces: false,
  allowAppleEvents: false,
};

/** Lists in settings add up, so only this tier can switch off the user's `excludedCommands`. */
export const MANAGED_SETTINGS = { sandbox: { allowManagedExcludedCommandsOnly: true } };

const List = z.array(z.string()).default([]);
const Paths = z.union([z.string(), z.array(z.string())]);
const Settings = z.object({
  permissions: z.object({ allow: List, ask: List, additionalDirectories: List }).prefault({}),
  sandbox: z
    .object({
      excludedCommands: List,
      allowManagedExcludedCommandsOnly: z.boolean().optional(),
      allowUnsandboxedCommands: z.boolean().default(true),
      enableWeakerNestedSandbox: z.boolean().optional(),
      filesystem: z
        .object({
          allowWrite: List,
          allow: z.array(z.union([z.string(), z.object({ path: Paths }).transform(({ path }) => path)])).default([]),
        })
        .prefault({}),
    })
    .prefault({}),
});

/** The reply to `get_settings`. */
export const SettingsReport = z.object({
  effective: Settings,
  sources: z.array(z.object({ source: z.string(), settings: Settings })),
});
export type SettingsReport = z.infer<typeof SettingsReport>;

/** Every folder that one settings file opens to sandboxed commands. `base` is what its relative paths start from. */
export function openedPaths(file: unknown, base: string, cwd: string, home: string): string[] {
  const { permissions, sandbox } = Settings.parse(file);
  const { resolve } = pathStyle(cwd);
  const locate = (from: string, pattern: string): string => {
    const fixed = pattern.replace(/[^/]*[*?[{].*$/, '');
    return resolve(from, underHome(fixed, home));
  };
  const rules = permissions.allow.flatMap((rule) => /^Edit\((.+)\)$/.exec(rule)?.[1] ?? []);
  return [
    ...permissions.additionalDirectories.map((path) => locate(cwd, path)),
    ...[...sandbox.filesystem.allowWrite, ...sandbox.filesystem.allow.flat()].map((path) => locate(base, path)),
    // In a rule, one leading slash means the settings' own folder and two mean the root.
    ...rules.map((path) => (/^\/(?!\/)/.test(path) ? locate(base, path.slice(1)) : locate(cwd, path))),
  ];
}

export function writesProject({ project, writable }: Boundary): boolean {
  return project.some((folder) => writable.includes(folder));
}

/** What must not be written, though the CLI's sandbox or its settings would allow it. */
async function pathsToClose(
  { cli, cwd }: Pick<SessionContext, 'cli' | 'cwd'>,
  boundary: Boundary,
  { sources }: SettingsReport,
): Promise<string[]> {
  const { files } = cli.machine;
  const { join } = pathStyle(cwd);
  const { writable, project, closed } = boundary;
  const opened = sources.flatMap(({ source, settings }) =>
    openedPaths(settings, source === 'userSettings' ? configFolder(cli) : cwd, cwd, cli.home),
  );
  const real = await Promise.all(opened.map(async (path) => (await files.realPath(path)) ?? path));
  const beyond = real.filter((path) => ![...writable, ...project].some((root) => isInside(path, root)));
  const around = beyond.find((path) => writable.some((root) => isInside(root, path)));
  if (around) throw cannotConfine(`let commands write in all of ${around}`);

  const alwaysOpen = [join(cli.home, '.npm', '_logs'), join(cli.home, '.claude', 'debug'), '/tmp/claude'];
  const wanted = [...closed, ...alwaysOpen, ...(writesProject(boundary) ? [] : project)];
  // Closing a path that has gone would put a placeholder there.
  const kinds = await Promise.all(wanted.map((path) => files.kindOf(path)));
  return [...beyond, ...wanted.filter((_, index) => kinds[index])];
}

export type SandboxSettings = Awaited<ReturnType<typeof translateBoundary>>;

/** The value of the CLI's `sandbox` setting that holds commands to a boundary. */
export async function translateBoundary(
  context: Pick<SessionContext, 'cli' | 'cwd'>,
  boundary: Boundary,
  report: SettingsReport,
) {
  const { excludedCommands, allowManagedExcludedCommandsOnly, enableWeakerNestedSandbox } = report.effective.sandbox;
  if (excludedCommands.length > 0 && !allowManagedExcludedCommandsOnly) {
    throw cannotConfine('let some commands skip it (sandbox.excludedCommands, which Belay can override from 2.1.341)');
  }
  const writes = writesProject(boundary);
  const { writable, hidden, visible, hosts } = boundary;
  return {
    ...SWITCHES,
    enableWeakerNestedSandbox,
    ...(!writes && { allowUnsandboxedCommands: false }),
    filesystem: {
      disabled: false,
      allowWrite: writable,
      denyWrite: await pathsToClose(context, boundary, report),
      denyRead: hidden,
      allowRead: visible,
    },
    network: {
      allowAllUnixSockets: false,
      // On Linux each command has a loopback of its own. On macOS this also opens the user's servers.
      allowLocalBinding: writes,
      allowedDomains: hosts,
      deniedDomains: writes ? [] : ['*'],
    },
  };
}

function cannotConfine(cause: string): FailureError {
  const message = `Claude Code cannot be kept in its sandbox, because its settings ${cause}. Remove that setting, or use approvals "ask".`;
  return new FailureError('unsupported', message);
}
