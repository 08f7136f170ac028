import { pathStyle } from '../../machines/paths/folders.ts';
import type { Environment } from '../../machines/process/environment.ts';

/** Under the home folder. `.npmrc` is left out: it also names the registry, without which nothing installs. */
export const CREDENTIAL_NAMES: readonly string[] = `
  .ssh .aws .azure .gnupg .kube .oci .password-store .netrc .git-credentials .pgpass .pypirc .vault-token
  .docker/config.json .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json
  .config/gcloud .config/gh .config/glab-cli .config/op .config/git/credentials .config/sops .local/share/keyrings
  .mozilla .config/google-chrome .config/chromium Library/Keychains Library/Cookies
  .claude.json .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .gemini/.env .qwen/oauth_creds.json
  .local/share/opencode/auth.json`
  .trim()
  .split(/\s+/);

/** Variables that move a credential, with the credential's name under the path that each holds. */
const MOVED_BY = {
  CODEX_HOME: ['auth.json'],
  CLAUDE_CONFIG_DIR: ['.credentials.json', '.claude.json'],
  GEMINI_CLI_HOME: ['.gemini/oauth_creds.json', '.gemini/.env'],
  XDG_CONFIG_HOME: ['gcloud', 'gh', 'glab-cli', 'op', 'git/credentials', 'sops'],
  XDG_DATA_HOME: ['keyrings', 'opencode/auth.json'],
  GOOGLE_APPLICATION_CREDENTIALS: [''],
  AWS_SHARED_CREDENTIALS_FILE: [''],
};

/** Where the user's keys and sign-ins may lie. Not all exist. */
export function credentialPaths(home: string, env: Partial<Environment>): string[] {
  const { resolve } = pathStyle(home);
  const moved = Object.entries(MOVED_BY).flatMap(([variable, names]) => {
    const folder = env[variable];
    return folder ? names.map((name) => resolve(home, folder, name)) : [];
  });
  return [...CREDENTIAL_NAMES.map((name) => resolve(home, name)), ...moved];
}
