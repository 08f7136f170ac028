import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../machines/process/cli.ts';
import { BACKGROUND_VARIABLE, childEnvironment, MARKER_VARIABLE } from '../machines/process/environment.ts';

export const TERMINAL_TYPE: Environment = { TERM: 'xterm-256color', COLORTERM: 'truecolor' };

/** These describe the terminal that Belay itself was started from. */
const INHERITED =
  `TMUX TMUX_PANE STY WINDOW WINDOWID TERMCAP COLUMNS LINES TERM_PROGRAM* TERM_SESSION_ID ITERM_* KITTY_*
  WEZTERM_* WT_SESSION VTE_VERSION CHROME_DESKTOP ${BACKGROUND_VARIABLE}`.split(/\s+/);

/** The user's shell, with the user's whole environment. `ofAgents` names what agents set for their own children. */
export function shellCommand(
  base: Environment,
  platform: NodeJS.Platform,
  ofAgents: string[] = [],
): { command: string; args: string[]; env: Environment } {
  const env = childEnvironment(base, ['*'], [...INHERITED, ...ofAgents]);
  if (platform === 'win32') return { command: 'powershell.exe', args: ['-NoLogo'], env };
  // Terminals on macOS start login shells, and people's start-up files count on it.
  if (platform === 'darwin') return { command: base.SHELL || '/bin/zsh', args: ['-l'], env };
  return { command: base.SHELL || '/bin/sh', args: [], env };
}

const OPEN_BROWSER = `#!/bin/sh
unset ${MARKER_VARIABLE} BROWSER
exec setsid -f \${BELAY_BROWSER:-xdg-open} "$@" </dev/null >/dev/null 2>&1
`;

/**
 * On Linux a browser that a sign-in starts is its child, and would be ended with it, with all the user's tabs.
 * These variables have the CLI start it through a script that sets it free.
 */
export function browserVariables(env: Environment, folder: string, platform: NodeJS.Platform): Environment {
  if (platform !== 'linux') return {};
  const script = join(folder, 'open-browser');
  writeFileSync(script, OPEN_BROWSER, { mode: 0o700 });
  const [own = ''] = (env.BROWSER ?? '').replaceAll('%s', '').split(':');
  return { BROWSER: script, BELAY_BROWSER: own.trim() };
}
