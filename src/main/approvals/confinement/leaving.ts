import { resembles, searchCommand } from '../rules/shell-search.ts';
import type { Boundary } from './boundary.ts';
import { hides } from './paths.ts';

// These lists only make a card come before a command has half run. The sandbox is what stops it.

function commands(list: string): string[][] {
  return list.split(/,\s*/).map((command) => command.trim().split(' '));
}

const NEEDS_OUTSIDE: { needs: string; commands: string[][] }[] = [
  {
    needs: 'your credentials',
    commands: commands(`git push, git send-email, git lfs push, gh, glab, ssh, scp, sftp, aws, gcloud, gsutil, az,
      kubectl, npm publish, pnpm publish, yarn publish, cargo publish, gem push, twine upload`),
  },
  {
    needs: 'a service on this machine',
    commands: commands('docker, docker-compose, podman, tmux, systemctl, launchctl, osascript, xdg-open'),
  },
  { needs: 'more rights', commands: commands('sudo, doas, pkexec') },
];

const ONLY_DESCRIBES = /^(?:--version|--help|-h|help|version)$/;

/** Why a command cannot do its work inside any sandbox, as a sentence for its card. `null` if nothing says so. */
export function whyOutside(command: string, platform: NodeJS.Platform): string | null {
  const found = searchCommand(command, platform).commands.filter(
    ([, first = '', ...rest]) => rest.length > 0 || !ONLY_DESCRIBES.test(first),
  );
  for (const { needs, commands } of NEEDS_OUTSIDE) {
    const known = commands.find((wanted) => found.some((words) => resembles(words, wanted)));
    if (known) return `“${known.join(' ')}” needs ${needs}, so it cannot work in the sandbox.`;
  }
  return null;
}

const HOME_SPELLINGS = /(?<![\w./-])(?:~|\$HOME|\$\{HOME\})(?=\/)/g;

/** The hidden path that a command spells out, for a sandbox that cannot hide it. */
export function namedHiddenPath(
  command: string,
  boundary: Boundary,
  { home, platform }: { home: string; platform: NodeJS.Platform },
): string | null {
  const { commands, scripts } = searchCommand(command, platform);
  const words = commands.flat();
  // Redirections and assignments are in no command's words.
  const pieces = scripts.flatMap((script) => script.replace(/["']/g, '').split(/[\s<>;&|()=`]+/));
  const paths = [...words, ...pieces].map((word) =>
    word.replace(HOME_SPELLINGS, () => home).replace(/^[^/]*[=@:]/, ''),
  );
  return paths.find((path) => path.startsWith('/') && hides(boundary, path)) ?? null;
}
