import { posix } from 'node:path';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import type { SessionContext } from '../provider.ts';

export const UNASKED = 'Not run: nobody was asked about this command. Put "true; " in front of it and try again.';

/** Where a command runs: in Belay's sandbox, or with no sandbox. */
export type Place = 'inside' | 'outside';

/** How one CLI starts its commands. */
export interface ShimDialect {
  /** The name or path of the real shell. The shim takes its name, by which a CLI picks its syntax. */
  shell: string;
  /** Shell code that runs first. It must leave the model's text in `$text`, and may `exec` what is no command of the model. */
  prelude: string;
  /** Set for a CLI that reports no exit code, so that the shim prints it. */
  printsExitCode?: boolean;
}

export interface ShimState {
  /** Where a command with no ticket runs. With `null` it is refused. */
  otherwise: Place | null;
  /** The sandbox's launcher, once it has been started. */
  launcher: string | null;
  /** Follows the exit code of a command that failed inside, for the model to read. */
  advice: string;
}

/** The last line that the shim prints after a command that failed. */
export const EXIT_LINE = /\n?^\[Exit code (\d+)(?: in the sandbox\.[^\]]*)?\]\s*$(?![\s\S])/m;

/**
 * Stands in for the shell of a CLI that has no sandbox. It runs a command where its ticket says, and uses the ticket up.
 * Tickets are scratch files, which no confined command can read or write.
 */
export class ShellShim {
  readonly path: string;
  readonly #context: SessionContext;
  readonly #tickets = new Set<string>();
  #issued = 0;
  #state = '';

  private constructor(context: SessionContext, path: string) {
    this.#context = context;
    this.path = path;
  }

  /** POSIX only. The shim is alone in its folder, which can therefore go on `PATH`. */
  static async write(context: SessionContext, dialect: ShimDialect): Promise<ShellShim> {
    const folder = posix.dirname(await context.writeScratchFile('shim/state', ''));
    const name = `shim/bin/${posix.basename(dialect.shell)}`;
    return new ShellShim(
      context,
      await context.writeScratchFile(name, script(folder, dialect, context.projectPath ?? [])),
    );
  }

  async setState({ otherwise, launcher, advice }: ShimState): Promise<void> {
    const state = `place=${otherwise ?? ''} launcher=${shellQuote(launcher ?? '')} advice=${shellQuote(advice)}\n`;
    if (state === this.#state) return;
    this.#state = state;
    await this.#context.writeScratchFile('shim/state', state);
  }

  /** Lets exactly this text run once. Returns the ticket, which is gone once it has been used. */
  async issue(text: string, place: Place): Promise<string> {
    const ticket = await this.#context.writeScratchFile(`shim/ticket-${place}-${this.#issued++}`, text);
    this.#tickets.add(ticket);
    return ticket;
  }

  async revokeAll(): Promise<void> {
    const tickets = [...this.#tickets];
    this.#tickets.clear();
    await Promise.all(tickets.map((ticket) => this.#context.cli.machine.files.remove(ticket)));
  }
}

/**
 * `command -p` leaves `PATH` out, since that may hold a folder of the project, which the agent can write.
 * Tickets for the inside sort first, so they win over one for the same text that was never used.
 */
function script(folder: string, { shell, prelude, printsExitCode }: ShimDialect, projectPath: string[]): string {
  return `#!/bin/sh
folder=${shellQuote(folder)}
${prelude}
place= launcher= advice=
. "$folder/state"
for ticket in "$folder"/ticket-*; do
  if [ -f "$ticket" ] && [ "$(command -p cat "$ticket"; echo .)" = "$text." ] && command -p rm "$ticket" 2>/dev/null; then
    place=\${ticket##*/ticket-}
    break
  fi
done
shell=$(command -v ${shellQuote(shell)})
PATH=${shellQuote(projectPath.map((entry) => `${entry}:`).join(''))}$PATH
case $place in
  inside*) "$launcher" "$text"; code=$? ;;
  outside*) ${printsExitCode ? '' : 'exec '}"$shell" "$@"; code=$? advice= ;;
  *) echo ${shellQuote(UNASKED)} >&2; exit 126 ;;
esac
[ $code = 0 ] || printf '\\n[Exit code %s%s]\\n' $code "\${advice:+ in the sandbox. $advice}" >&2
exit $code
`;
}
