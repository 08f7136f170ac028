import { type Boundary, READABLE_SCRATCH } from '../../approvals/confinement/boundary.ts';
import type { Environment } from '../../machines/process/environment.ts';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import type { SessionContext } from '../provider.ts';

const CONFINED_SETUP = `${READABLE_SCRATCH}/confined.sh`;

/**
 * On Linux the sandbox closes names such as `.bashrc` by mounting an empty placeholder there, on which `git add -A`
 * fails. So Git is told to ignore the empty mounts in the checkout, beside what the user has it ignore everywhere.
 * This is bash and zsh, the shells that the CLI uses.
 */
const IGNORE_PLACEHOLDERS = `
if [ -r /proc/self/mountinfo ] && belay_ignore=$(mktemp); then
  {
    cat "$(git config --path core.excludesFile || echo "\${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore")"
    echo
    while read -r _ _ _ _ belay_mount _; do
      belay_mount=\${belay_mount//\\\\040/ }
      case $belay_mount in "$belay_top"/*)
        [ -d "$belay_mount" ] || [ -s "$belay_mount" ] || printf '%s\\n' "\${belay_mount#"$belay_top"}"
      esac
    done </proc/self/mountinfo
  } >>"$belay_ignore" 2>/dev/null
  belay_count=\${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$belay_count=core.excludesFile" "GIT_CONFIG_VALUE_$belay_count=$belay_ignore"
  export GIT_CONFIG_COUNT=$((belay_count + 1))
fi`;

/** The variables that have the CLI prepare the shell of each sandboxed command, and of no other. */
export async function shellVariables(context: SessionContext): Promise<Environment> {
  const { cli, boundary, writeScratchFile, projectPath = [] } = context;
  const [setup, { temporary }] = await Promise.all([writeScratchFile(CONFINED_SETUP, ''), boundary()]);
  const own = cli.env.CLAUDE_ENV_FILE && shellQuote(cli.env.CLAUDE_ENV_FILE);
  const lines = [
    projectPath.length > 0 && `export PATH=${shellQuote(projectPath.join(':'))}:"$PATH"`,
    own && `[ ! -r ${own} ] || . ${own}`,
    `[ -z "\${SANDBOX_RUNTIME-}" ] || . ${shellQuote(setup)}`,
  ];
  return {
    CLAUDE_ENV_FILE: await writeScratchFile('shell.sh', `${lines.filter(Boolean).join('\n')}\n`),
    // By default all of a user's conversations share one.
    CLAUDE_CODE_TMPDIR: temporary,
  };
}

/** Applies from the next command. `null` leaves a sandbox of the user's own as it is. */
export async function writeShellSetup({ writeScratchFile }: SessionContext, boundary: Boundary | null): Promise<void> {
  // The shell has its `PATH` by then, with what the user's profile adds.
  const { PATH: _, ...env } = boundary?.env ?? {};
  const variables = Object.entries(env).map(([name, value]) => `export ${name}=${shellQuote(value)}`);
  const git = boundary?.git ? [`belay_top=${shellQuote(boundary.git.top)}`, IGNORE_PLACEHOLDERS] : [];
  await writeScratchFile(CONFINED_SETUP, [...variables, ...git, 'true\n'].join('\n'));
}
