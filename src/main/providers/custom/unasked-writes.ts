import { oneLine } from '../../../shared/text.ts';
import { searchCommand } from '../../approvals/rules/shell-search.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import type { ToolReading } from '../acp/descriptor.ts';
import type { ToolCall, Update } from '../acp/protocol.ts';

const EDITING = new Set<string | undefined>(['edit', 'delete', 'move']);
const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** Agents run commands like these unasked even in their asking mode. */
const READERS = words(`
  [ awk basename cat cd cmp column comm cut date df diff dirname du echo env false fd file find grep head hostname id
  jq less ls md5sum more nl od printenv printf ps pwd readlink realpath rg sed seq sha256sum sleep sort stat tac tail
  test tr tree true type uname uniq wc whereis which whoami dir findstr where get-childitem get-content select-string`);
const GIT_READERS = words(`
  blame branch cat-file config describe diff grep log ls-files ls-tree merge-base reflog remote rev-list rev-parse
  shortlog show show-ref status tag`);
const WRITES_IN_PLACE = /^(sed\b.* (-[a-z]*i|--in-place)|find\b.* -(delete|fprint))/;

/**
 * Whether a command that has already run may have changed something. It grants nothing, so it need not withstand a
 * hostile agent: it only tells an agent that does not ask from one that reads freely.
 */
export function mayHaveWritten(command: string, platform: NodeJS.Platform): boolean {
  const bare = command.replace(/'[^']*'|"(?:[^"\\]|\\.)*"/g, 'text').replace(/\d?>&\d|[\d&]?>\s*\/dev\/null/g, '');
  if (bare.includes('>')) return true;
  return searchCommand(command, platform).commands.some(([program = '', ...rest]) => {
    if (rest.length === 1 && /^--(version|help)$/.test(rest[0] ?? '')) return false;
    if (program === 'git') return !rest.slice(0, 4).some((word) => GIT_READERS.has(word));
    return !READERS.has(program.toLowerCase()) || WRITES_IN_PLACE.test([program, ...rest].join(' '));
  });
}

/** Notices a call that changed something although no permission request came for it. */
export class UnaskedWrites {
  readonly #cwd: string;
  readonly #platform: NodeJS.Platform;
  readonly #asked = new Set<unknown>();
  readonly #announced = new Set<unknown>();

  constructor(cwd: string, platform: NodeJS.Platform) {
    this.#platform = platform;
    this.#cwd = cwd;
  }

  observe(update: Update): void {
    if (update.toolCallId !== undefined) this.#announced.add(update.toolCallId);
  }

  asked(call: ToolCall): void {
    this.#asked.add(call.toolCallId);
  }

  /** What a finished call did unasked, in words, or `null`. Edits in `noteFolders` are the agent's own business. */
  judge(call: ToolCall, reading: ToolReading, noteFolders: string[]): string | null {
    if (this.#asked.delete(call.toolCallId)) return null;
    const deed = this.#describe(call, reading, noteFolders);
    if (deed === null) return null;
    // Some agents ask under an id that they use for nothing else.
    const stray = [...this.#asked].find((id) => !this.#announced.has(id));
    return this.#asked.delete(stray) ? null : deed;
  }

  #describe(call: ToolCall, { command, changes = [], exitCode }: ToolReading, noteFolders: string[]): string | null {
    // A failed call with no exit code never started: it was invalid, or the agent's own rules refused it.
    if (call.status !== 'completed' && exitCode === undefined) return null;
    if (call.kind === 'execute') {
      const text = command ?? call.title ?? '';
      return mayHaveWritten(text, this.#platform) ? `ran "${oneLine(text, 200)}"` : null;
    }
    if (!EDITING.has(call.kind) && changes.length === 0) return null;
    const { resolve } = pathStyle(this.#cwd);
    const paths = [...new Set([...changes, ...(call.locations ?? [])].map(({ path }) => resolve(this.#cwd, path)))];
    if (paths.length === 0) return `changed a file (${oneLine(call.title ?? 'no name given', 200)})`;
    const foreign = paths.filter((path) => !noteFolders.some((folder) => isInside(path, folder)));
    return foreign.length > 0 ? `changed ${oneLine(foreign.join(', '), 400)}` : null;
  }
}
