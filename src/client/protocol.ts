// What a host and its clients agree on, whatever their versions. On the bridge's fast path: import nothing heavy.
import { launcherPath } from '../main/machines/paths/home.ts';

/**
 * Raise it when a change to `shared/api` would confuse a client or a host of the version before. What this file
 * describes, the greeting's existing fields and the call `host.quit` never change: they lead out of a mismatch.
 */
export const PROTOCOL = 2;
/** Of a host or a client that names none. It neither sends nor expects `WELCOME`. */
export const FIRST_PROTOCOL = 1;

/** The host's answer to a greeting that it accepts. */
export const WELCOME = { welcome: true };
/** The code of the JSON-RPC error with which it answers any other. */
export const TURNED_AWAY = -32050;

/** A 2 MB prompt can grow sixfold in JSON. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
export const TOO_LONG = 'The message is over 16 MB. Prompts are limited to 2 MB.';

/** What to do about a client and a host of different protocols, or `null` if theirs is the same. */
export function mismatch(
  client: { kind: string; protocol: number },
  hostProtocol: number,
  dataFolder: string,
): string | null {
  if (client.protocol === hostProtocol) return null;
  if (client.protocol > hostProtocol) {
    return 'An older version of Belay is still running. Quit it from its tray icon or with "belay quit", then try again. The runs that this interrupts can be resumed.';
  }
  const remedies: Record<string, string> = {
    mcp: 'Restart this MCP server.',
    paperclip: 'Install its adapter in Paperclip again, and restart Paperclip.',
  };
  const remedy = remedies[client.kind] ?? `Use its own command, ${launcherPath(dataFolder)}, or upgrade this copy.`;
  return `A newer version of Belay is running. ${remedy}`;
}
