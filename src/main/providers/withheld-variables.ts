import { oneLine } from '../../shared/text.ts';
import type { SessionContext } from './provider.ts';

/**
 * The names that the strings within a piece of configuration refer to.
 * `syntax` is global, and its first group that matches is the name.
 */
export function referencesIn(value: unknown, syntax: RegExp): string[] {
  if (typeof value === 'string')
    return [...value.matchAll(syntax)].flatMap(([, ...names]) => names.find(Boolean) ?? []);
  return value && typeof value === 'object' ? Object.values(value).flatMap((each) => referencesIn(each, syntax)) : [];
}

/**
 * Warns of each MCP server that needs a variable which the CLI does not get. Belay does not pass it on by itself,
 * since every command of the agent would then have it too.
 */
export function sayWithheldVariables(
  { cli, emit }: Pick<SessionContext, 'cli' | 'emit'>,
  label: string,
  servers: Record<string, unknown>,
  namesIn: (server: unknown) => string[],
): void {
  const isWindows = cli.machine.platform === 'win32';
  for (const [name, server] of Object.entries(servers)) {
    const missing = [...new Set(namesIn(server))].filter(
      (each) => !((isWindows ? each.toUpperCase() : each) in cli.env),
    );
    if (missing.length === 0) continue;
    const names = oneLine(missing.join(', '), 300);
    const text = `The MCP server "${oneLine(name, 100)}" uses ${names}, which ${label} did not get from Belay. Add ${names} to passEnv in Settings.`;
    emit({ type: 'notice', level: 'warning', text });
  }
}
