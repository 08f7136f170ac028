function names(list: string): Set<string> {
  return new Set(list.trim().split(/\s+/));
}

/** These run shell text that they are given. */
export const SHELLS = names(`
  sh bash zsh dash ash ksh mksh fish csh tcsh nu pwsh powershell cmd iex invoke-expression
  eval source . trap alias su ssh watch script parallel flock env npx wsl`);

/** These run a program that is named among their arguments. */
export const LAUNCHERS = SHELLS.union(
  names(`
  sudo doas pkexec runuser command builtin exec xargs nohup nice ionice time timeout gtimeout stdbuf setsid
  chroot unshare nsenter taskset strace ltrace busybox caffeinate arch xcrun xvfb-run noglob nocorrect
  bunx pnpx uvx cross-env dotenv start start-process call`),
);

/** These launch a program after a word such as `exec` or `run`. */
export const LAUNCHING_TOOLS = names('npm pnpm yarn bun uv poetry pipenv pipx bundle conda mise direnv docker podman');
export const LAUNCHING_WORDS = names('exec run x dlx');

/** These search for their arguments, and launch a program only after one of their options. */
export const FINDERS = names('find fd');
export const FINDER_LAUNCHES = /^(?:-exec|-ok|--exec|-[A-Za-z]*[xX]$)/;

/** `/usr/bin/git`, `Git.exe` and `git` are one program to a deny rule. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return name.toLowerCase().replace(/\.(?:exe|cmd|bat|com|ps1)$/, '');
}
