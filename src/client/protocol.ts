// What a host and its clients agree on, whatever their versions. On the bridge's fast path: import nothing heavy.
import { launcherPath } from '../main/machines/paths/home.ts';

/**
 * Raise it when a change to `shared/api` would confuse a client or a host of the version before. What this file
 * describes, the greeting's existing fields and the call `host.quit` never change: they lead out of a mismatch.
 */
export const PROTOCOL = 2;
/** Of a host or a client that names none. */
export const FIRST_PROTOCOL = 1;

/** The code of the JSON-RPC error with which a host answers a greeting that it does not accept. */
const TURNED_AWAY = -32050;

/** In JSON-RPC's form, since a bridge of the first protocol passes it on to its MCP client. */
export function refusal(message: string): object {
  return { jsonrpc: '2.0', id: null, error: { code: TURNED_AWAY, message } };
}

/** The host's reason, if this line of its is a refusal. */
export function refusalIn(line: string): string | undefined {
  const isRefusal = line.startsWith(`{"jsonrpc":"2.0","id":null,"error":{"code":${TURNED_AWAY},`);
  return isRefusal ? JSON.parse(line).error.message : undefined;
}

/** A 2 MB prompt can grow sixfold in JSON. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
export const TOO_LONG = 'The message is over 16 MB. Prompts are limited to 2 MB.';

/**
 * What to do about a client and a host that would misread each other, or `null` if they would not. A bridge carries
 * only MCP, which has versions of its own, so it suits any host and an IDE's session lasts through an upgrade.
 */
export function mismatch(
  client: { kind: string; protocol: number },
  hostProtocol: number,
  dataFolder: string,
): string | null {
  if (client.protocol === hostProtocol || client.kind === 'mcp') return null;
  if (client.protocol > hostProtocol) {
    return 'An older version of Belay is still running. Quit it from its tray icon or with "belay quit", then try again. The runs that this interrupts can be resumed.';
  }
  const remedy =
    client.kind === 'paperclip'
      ? 'Install its adapter in Paperclip again, and restart Paperclip.'
      : `Use its own command, ${launcherPath(dataFolder)}, or upgrade this copy.`;
  return `A newer version of Belay is running. ${remedy}`;
}
