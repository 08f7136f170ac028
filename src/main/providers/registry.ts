import type { Settings } from '../../shared/settings.ts';
import { antigravity } from './antigravity/index.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { CATALOGUE } from './custom/catalogue.ts';
import { catalogueProvider, customAcpProvider } from './custom/index.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode/index.ts';
import type { Provider } from './provider.ts';

export const BUILT_IN_PROVIDERS: Provider[] = [
  codex,
  claude,
  antigravity,
  gemini,
  opencode,
  ...CATALOGUE.map(catalogueProvider),
];

export function userProviders({ acpAgents }: Settings): Provider[] {
  return Object.entries(acpAgents).map(([id, agent]) => customAcpProvider(id, agent));
}
