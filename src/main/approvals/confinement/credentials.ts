import { expandVariables, ofAllAgents } from '../../machines/paths/agent-files.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import type { Environment } from '../../machines/process/environment.ts';

/** `.npmrc` is left out: it also names the registry, without which nothing installs. */
const IN_HOME = `
  .ssh .aws .azure .gnupg .kube .oci .password-store .netrc .git-credentials .pgpass .pypirc .vault-token
  .docker/config.json .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json
  .config/gcloud .config/gh .config/glab-cli .config/op .config/git/credentials .config/sops .local/share/keyrings
  .mozilla .config/google-chrome .config/chromium Library/Keychains Library/Cookies`
  .trim()
  .split(/\s+/);

const MOVED = [
  ...['gcloud', 'gh', 'glab-cli', 'op', 'git/credentials', 'sops'].map((name) => `$XDG_CONFIG_HOME/${name}`),
  '$XDG_DATA_HOME/keyrings',
  '$GOOGLE_APPLICATION_CREDENTIALS',
  '$AWS_SHARED_CREDENTIALS_FILE',
];

/** Where the user's keys and sign-ins may lie. Not all exist. */
export function credentialPaths(home: string, env: Partial<Environment>): string[] {
  const paths = expandVariables([...IN_HOME, ...MOVED, ...ofAllAgents('signIns')], env);
  return paths.map((path) => pathStyle(home).resolve(home, underHome(path, home)));
}
