import type { AgentEvent } from '../../shared/event.ts';
import { oneLine, stripControls } from '../../shared/text.ts';

/** No sandbox reports what it stops, so these are the ways in which programs word the system's refusal. */
const CAUSES = {
  start: /^(?:bwrap|sandbox-exec|apply-seccomp): \S|^thread .* panicked at .*linux-sandbox/,
  write: /(?::|\[Errno 30\]) read-only file system(?:$|[:,] | \(| @ |\.$)/i,
  host: /^Network access to ".+" was blocked|^Connection blocked by network allowlist|^deny network-outbound /,
  // A closed file is a mount point on Linux, so it cannot be replaced or removed either.
  mount: /^(?:error|fatal|rm|mv|sed): .*: Device or resource busy$/,
};
/** Seatbelt's only word. On Linux it has other causes. */
const NOT_PERMITTED = /(?::|\[Errno 1\]) operation not permitted(?:$|[:,] | \(| @ |\.$)/i;
/** A line of a search or a diff, or a comment: it quotes an error and is none. */
const QUOTED = /^(?:[^\s:]*[./][^\s:]*[:-]\d+[:-]|\d+[:\t]|[+\-#*>] |\/\/)/;
const MAX_LINE_CHARS = 2000;
const MAX_WARNINGS = 5;

export interface Block {
  /** `start`: the sandbox itself failed, so the command never ran. */
  cause: 'start' | 'write' | 'host';
  /** The line of output that shows it. */
  line: string;
}

/** Looks through what a sandboxed command printed. Its exit code says nothing: `touch /x; echo done` succeeds. */
export function findBlock(output: string, platform: NodeJS.Platform): Block | null {
  for (const raw of output.split(/[\r\n]+/)) {
    if (raw.length > MAX_LINE_CHARS) continue;
    const line = stripControls(raw).trim();
    if (QUOTED.test(line)) continue;
    if (CAUSES.start.test(line)) return { cause: 'start', line };
    if (CAUSES.host.test(line)) return { cause: 'host', line };
    const refusal = platform === 'darwin' ? NOT_PERMITTED : CAUSES.mount;
    if (CAUSES.write.test(line) || refusal.test(line)) return { cause: 'write', line };
  }
  return null;
}

/** Gathers the commands of a turn that the sandbox stopped, so that the reply can name those that stayed undone. */
export class SandboxBlocks {
  readonly #platform: NodeJS.Platform;
  readonly #blocked = new Map<string, Block>();

  constructor(platform: NodeJS.Platform) {
    this.#platform = platform;
  }

  /** Call it when a command has ended in the sandbox. */
  ranInside(command: string, output: string): Block | null {
    const block = findBlock(output, this.#platform);
    if (block) this.#blocked.set(command.trim(), block);
    else this.#blocked.delete(command.trim());
    return block;
  }

  /** Call it when a command has ended outside the sandbox. That makes up for an earlier try inside. */
  ranOutside(command: string): void {
    this.#blocked.delete(command.trim());
  }

  /** Emit these before the turn ends. */
  takeWarnings(): AgentEvent[] {
    const texts = [...this.#blocked].map(([command, block]) => describe(oneLine(command, 200), block));
    this.#blocked.clear();
    const more = texts.splice(MAX_WARNINGS).length;
    if (more > 0) texts.push(`The sandbox stopped ${more} more in this turn. They are in the run's output.`);
    return texts.map((text) => ({ type: 'notice', level: 'warning', text }));
  }
}

function describe(command: string, { cause, line }: Block): string {
  const shown = oneLine(line, 300);
  if (cause === 'start') {
    return `The sandbox could not start, so \`${command}\` did not run (${shown}). Run "belay doctor", or use approvals "ask".`;
  }
  const what = cause === 'write' ? 'a write' : 'a connection';
  return `The sandbox blocked ${what} by \`${command}\` (${shown}), so its work may be incomplete.`;
}
