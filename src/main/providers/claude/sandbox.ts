import { z } from 'zod';
import type { Access } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import type { SessionContext } from '../provider.ts';
import type { Connection } from './connection.ts';
import { configFolder } from './files.ts';

export const SANDBOX = {
  enabled: true,
  failIfUnavailable: true,
  autoAllowBashIfSandboxed: true,
  limits: 'all',
  filesystem: { disabled: false },
};

/** Lists in settings add up, so only this tier can switch off the user's `excludedCommands`. */
export const MANAGED_SETTINGS = { sandbox: { allowManagedExcludedCommandsOnly: true } };

const List = z.array(z.string()).default([]);
const Paths = z.union([z.string(), z.array(z.string())]);
const Settings = z.object({
  permissions: z.object({ allow: List, additionalDirectories: List }).prefault({}),
  sandbox: z
    .object({
      excludedCommands: List,
      allowManagedExcludedCommandsOnly: z.boolean().optional(),
      filesystem: z
        .object({
          allowWrite: List,
          allow: z.array(z.union([z.string(), z.object({ path: Paths }).transform(({ path }) => path)])).default([]),
        })
        .prefault({}),
    })
    .prefault({}),
});
const Report = z.object({
  effective: Settings,
  sources: z.array(z.object({ source: z.string(), settings: Settings })),
});

export function isSandboxed({ sandbox, approvals }: Access): boolean {
  return sandbox === 'workspace-write' && approvals === 'auto';
}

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

/** Closes again what the user's or the project's settings open beyond the run's folders, for this process only. */
export async function confineSandbox(connection: Connection, { cli, cwd, options }: SessionContext): Promise<void> {
  const { effective, sources } = Report.parse(await connection.request('get_settings'));
  if (effective.sandbox.excludedCommands.length > 0 && !effective.sandbox.allowManagedExcludedCommandsOnly) {
    throw cannotConfine('let some commands skip it (sandbox.excludedCommands)');
  }
  const roots = [cwd, ...options.addDirs];
  const real = async (path: string): Promise<string> => (await cli.machine.files.realPath(path)) ?? path;
  const opened = sources.flatMap(({ source, settings }) =>
    openedPaths(settings, source === 'userSettings' ? configFolder(cli) : cwd, cwd, cli.home),
  );
  const beyond = (await Promise.all(opened.map(real))).filter((path) => !roots.some((root) => isInside(path, root)));
  const around = beyond.find((path) => roots.some((root) => isInside(root, path)));
  if (around) throw cannotConfine(`let commands write in all of ${around}`);

  // The sandbox keeps its own temporary files there.
  const temporary = await real('/tmp');
  const denyWrite = beyond.filter((path) => path !== temporary);
  if (denyWrite.length === 0) return;
  const sandbox = { ...SANDBOX, filesystem: { ...SANDBOX.filesystem, denyWrite } };
  await connection.request('apply_flag_settings', { settings: { sandbox } });
}

function cannotConfine(cause: string): FailureError {
  const message = `Claude Code cannot be kept in its sandbox, because its settings ${cause}. Remove that setting, or use approvals "ask".`;
  return new FailureError('unsupported', message);
}

export function refuseAccess(access: Access, platform: NodeJS.Platform = process.platform): string | null {
  if (platform !== 'win32' || !isSandboxed(access)) return null;
  return 'Claude Code cannot work unasked in a sandbox on native Windows. Use approvals "ask", or run Belay in WSL.';
}
