import { posix } from 'node:path';
import { dependsOnAsking } from '../acp/no-sandbox.ts';
import type { SessionContext } from '../provider.ts';

export const UNASKED = 'Not run: nobody was asked about this command. Put "true; " in front of it and try again.';
/** How many asked-about commands are kept on disk. OpenCode runs each right after its answer, so a few are enough. */
const REMEMBERED = 16;

const CHECK = `known=
for asked in "\${0%/*}"/asked-*; do
  if [ -f "$asked" ] && [ "$(cat "$asked"; echo .)" = "$2." ]; then known=1; break; fi
done
if [ -z "$known" ]; then echo '${UNASKED}' >&2; exit 126; fi
`;

export interface ShellGuard {
  /** What OpenCode is to use as its shell. */
  path: string;
  /** Lets the guard run this text. That is safe even if the card is denied: OpenCode asks about it again each time. */
  admit(command: string): Promise<void>;
}

/**
 * OpenCode asks only about commands that name a program, so `> file` would empty a file unasked. This shell runs
 * only what OpenCode has asked about, and keeps from it the password with which it could answer its own requests.
 */
export async function writeShellGuard(context: SessionContext, platform: NodeJS.Platform): Promise<ShellGuard | null> {
  if (platform === 'win32') return null;
  const preferred = context.cli.env.SHELL ?? '';
  const shell = /^\/[\w./-]*\b(bash|zsh)$/.test(preferred) ? preferred : '/bin/sh';
  const check = dependsOnAsking(context.options) ? CHECK : '';
  const script = `#!/bin/sh\nunset OPENCODE_SERVER_PASSWORD OPENCODE_CONFIG_CONTENT\n${check}exec ${shell} "$@"\n`;
  // OpenCode picks its syntax by the shell's name.
  const path = await context.writeScratchFile(`shell/${posix.basename(shell)}`, script);
  let admitted = 0;
  return {
    path,
    admit: async (command) => void (await context.writeScratchFile(`shell/asked-${admitted++ % REMEMBERED}`, command)),
  };
}
