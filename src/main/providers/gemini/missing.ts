import { oneLine } from '../../../shared/text.ts';
import { sayReadOnlyHasNoShell } from '../no-sandbox.ts';
import type { SessionContext } from '../provider.ts';
import { presentInProject, sayWhatStaysOff } from '../untrusted.ts';
import { referencesIn, sayWithheldVariables } from '../withheld-variables.ts';
import type { UserSettings } from './account.ts';

const PROJECT_CONFIG = ['.gemini/settings.json', '.gemini/.env', '.gemini/skills', '.agents/skills'];
/** `$NAME` and `${NAME}`. One with a default needs no value. */
const REFERENCE = /\$([A-Za-z_]\w*)|\$\{(\w+)\}/g;

/** Warns of what the CLI would have in the user's terminal, and lacks in this run. */
export async function sayWhatIsMissing(context: SessionContext, label: string, settings: UserSettings): Promise<void> {
  sayReadOnlyHasNoShell(context, label);
  const servers = settings.mcpServers ?? {};
  if (context.trusted)
    return sayWithheldVariables(context, label, servers, (server) => referencesIn(server, REFERENCE));
  sayWhatStaysOff(context, label, await presentInProject(context, PROJECT_CONFIG));
  // Belay's own server is there for the user's IDE, and no run misses it.
  const names = Object.keys(servers).filter((name) => name !== 'belay');
  if (names.length === 0) return;
  const text = `${label} starts no MCP server in a folder that is not trusted, so it runs without your ${oneLine(names.join(', '), 300)}. Trust the folder to have them.`;
  context.emit({ type: 'notice', level: 'warning', text });
}
