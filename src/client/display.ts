import type { Environment } from '../main/machines/process/cli.ts';
import { parseEnvironment } from '../main/machines/process/environment.ts';
import { readLinuxRow, readProcFile } from '../main/machines/process/process-table.ts';

const SESSION_VARIABLES = [
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'XDG_RUNTIME_DIR',
  'XDG_SESSION_TYPE',
  'XDG_CURRENT_DESKTOP',
  'DBUS_SESSION_BUS_ADDRESS',
];

function* ancestorEnvironments(): Generator<Environment> {
  for (let pid = process.ppid; pid > 1; pid = readLinuxRow(pid)?.parent ?? 0) {
    yield parseEnvironment(readProcFile(pid, 'environ'));
  }
}

/**
 * The variables that lead to the user's display, or `null` if there is none. Codex hides them from MCP servers, so on
 * Linux the nearest ancestor that mentions a display decides. An empty `DISPLAY` means "none".
 */
export function findDisplay(
  env: Environment,
  platform: NodeJS.Platform = process.platform,
  ancestors: Iterable<Environment> = ancestorEnvironments(),
): Environment | null {
  if (platform !== 'linux') return env.SSH_CONNECTION ? null : {};
  const source = [env, ...ancestors].find((each) => 'DISPLAY' in each || 'WAYLAND_DISPLAY' in each);
  if (!source?.DISPLAY && !source?.WAYLAND_DISPLAY) return null;
  const session = Object.fromEntries(Object.entries(source).filter(([name]) => SESSION_VARIABLES.includes(name)));
  // Electron goes by the session's type, which is `tty` for a compositor that was started by hand.
  return source.DISPLAY ? session : { ...session, XDG_SESSION_TYPE: 'wayland' };
}
