import { randomUUID } from 'node:crypto';
import { type Access, isSandboxed } from '../../../shared/access.ts';
import type { Answer, ApprovalRequest } from '../../../shared/approval.ts';
import { READABLE_SCRATCH } from '../../approvals/confinement/boundary.ts';
import { namedHiddenPath, whyOutside } from '../../approvals/confinement/leaving.ts';
import { mayEdit } from '../../approvals/confinement/paths.ts';
import { searchCommand } from '../../approvals/rules/shell-search.ts';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import type { SessionContext } from '../provider.ts';
import type { HookAnswer, HookCall } from './hook-relay.ts';
import { readPatch } from './patch.ts';
import { checkRules, type SavedRules } from './saved-rules.ts';
import type { Thread } from './thread.ts';

export const HOW_TO_LEAVE = 'set sandbox_permissions to "require_escalated" and give a justification';
/** How the output of a command starts that was stopped because it has to ask first. */
export const MUST_ASK = 'Belay ran none of this command.';

const NO_NETWORK =
  'Your Codex profile denies some paths, so Codex keeps those closed and gives this command no network.';

/** A command that has passed the hook. */
interface Passage {
  command: string;
  prefix: string;
  /** Why it may run only outside the sandbox. */
  mustLeave?: string;
  /** The scratch file without which it stops outside the sandbox. */
  ticket?: string;
  /** Whether a person has allowed it already. */
  allowed?: boolean;
}

/**
 * Sees each command and patch before Codex does. A hook can refuse a command or change its text, but cannot tell or
 * choose whether it will run in the sandbox. So where that matters, a check goes in front of it that finds out.
 * Every prefix is plain words, since Codex applies the user's forbidding rules only to scripts that are.
 */
export class Gate {
  readonly #context: SessionContext;
  readonly #rules: SavedRules;
  readonly #thread: () => Thread;
  readonly #passages = new Map<string, Passage>();
  readonly #allowedPatches = new Set<string>();
  #sideCheck: Promise<string> | undefined;

  constructor(context: SessionContext, rules: SavedRules, thread: () => Thread) {
    this.#context = context;
    this.#rules = rules;
    this.#thread = thread;
  }

  /** Whether the run's level holds only if every command passes here. */
  isNeededAt(access: Access): boolean {
    return isSandboxed(access) || this.#rulesCouldWiden(access) || this.#rules.untrusted.length > 0;
  }

  prefixOf(id: string): string {
    return this.#passages.get(id)?.prefix ?? '';
  }

  /** Another hook can undo this one's change, and a hook that cannot start is skipped. */
  wasBypassed(id: string, script: string): boolean {
    const passage = this.#passages.get(id);
    return passage ? !script.includes(passage.prefix.trim()) : this.isNeededAt(this.#thread().access);
  }

  async admit(call: HookCall, agentId: string | undefined): Promise<HookAnswer> {
    const { tool_use_id: id, tool_input } = call;
    const ask = async (request: ApprovalRequest): Promise<string | undefined> => {
      const answer = await this.#context.ask({ ...request, toolId: id, agentId });
      return answer.verdict === 'deny' ? `The request was denied. ${answer.message ?? ''}`.trim() : undefined;
    };
    if (call.tool_name === 'Bash') return this.#admitCommand(id, tool_input.command, ask);

    // Codex's sandbox can close only files that exist, and no rule of Belay's sees an edit that Codex passes itself.
    const { access, boundary } = this.#thread();
    const changes = isSandboxed(access) ? readPatch(tool_input.command, this.#context.cwd) : [];
    if (!boundary || changes.length === 0) return {};
    const confined = await mayEdit(boundary, this.#context.cli.machine.files, changes);
    const refusal = await ask({ kind: 'edit', changes, confined });
    if (refusal === undefined && !confined) this.#allowedPatches.add(id);
    return { refusal };
  }

  /**
   * Answers a request that Codex itself makes, with a card unless that would ask twice or for nothing.
   * `script` is the text that a command would really run.
   */
  async ask(request: ApprovalRequest, script: string | undefined, withdrawn: AbortSignal): Promise<Answer> {
    const id = request.toolId ?? '';
    if (request.kind === 'edit' && this.#allowedPatches.delete(id)) return { verdict: 'allow' };
    if (request.kind !== 'command') return this.#context.ask(request, withdrawn);

    const passage = this.#passages.get(id);
    const isAsAdmitted = passage && script === passage.prefix + passage.command && !request.personOnly;
    // Codex asks before every `rm -f`. Should this be a request to leave after all, the prefix stops it.
    if (isAsAdmitted && passage.ticket && !request.reason) return { verdict: 'allow' };
    const { boundary, deniesPaths } = this.#thread();
    if (isAsAdmitted && passage.allowed && !boundary) return { verdict: 'allow' };
    const notes = [request.note, passage?.mustLeave, boundary && deniesPaths && NO_NETWORK];
    const note = notes.filter(Boolean).join(' ') || undefined;
    const answer = await this.#context.ask({ ...request, note }, withdrawn);
    if (answer.verdict === 'allow' && passage?.ticket)
      await this.#context.writeScratchFile(`${READABLE_SCRATCH}/${passage.ticket}`, '');
    return answer;
  }

  async #admitCommand(
    id: string,
    command: string,
    ask: (request: ApprovalRequest) => Promise<string | undefined>,
  ): Promise<HookAnswer> {
    const { cli, cwd } = this.#context;
    const { access, boundary } = this.#thread();
    const verdict = await checkRules(cli, this.#rules.untrusted, command);
    const mayAsk = access.sandbox !== 'read-only';
    if (verdict && (verdict.decision === 'forbidden' || !mayAsk))
      return { refusal: [verdict.note, verdict.reason].filter(Boolean).join(' ') };

    const passage = await this.#plan(command);
    const subject = { kind: 'command', command, cwd, editable: false, outsideSandbox: !boundary } as const;
    if (verdict || boundary) {
      const refusal = await ask(
        verdict
          ? { ...subject, note: verdict.note, reason: verdict.reason, personOnly: true }
          : { ...subject, confined: true },
      );
      if (refusal !== undefined) return { refusal };
    }
    this.#passages.set(id, { ...passage, allowed: verdict !== null });
    return passage.prefix ? { command: passage.prefix + command } : {};
  }

  async #plan(command: string): Promise<Passage> {
    const { machine, home } = this.#context.cli;
    const { platform } = machine;
    const { access, boundary, deniesPaths } = this.#thread();
    if (boundary && isSandboxed(access) && platform !== 'win32') {
      const check = async (...args: string[]): Promise<string> => {
        this.#sideCheck ??= this.#context.writeScratchFile(
          `${READABLE_SCRATCH}/side-check.sh`,
          sideCheck(boundary.canary),
        );
        return `/bin/sh ${[shellQuote(await this.#sideCheck), ...args].join(' ')} || exit 1; `;
      };
      const secret = namedHiddenPath(command, boundary, { home, platform });
      const mustLeave = secret ? `It names ${secret}, which may hold credentials.` : whyOutside(command, platform);
      if (mustLeave) return { command, prefix: await check('outside'), mustLeave };
      // The check tells inside from outside by trying to write a canary file, which fails on both sides if the user
      // denies it.
      if (!deniesPaths && searchCommand(command, platform).commands.some(([program]) => /\brm$/.test(program ?? ''))) {
        const ticket = `ticket-${randomUUID()}`;
        return { command, prefix: await check('inside', ticket), ticket };
      }
    }
    // Codex runs a script that its saved rules allow unasked and outside the sandbox, unless one part matches no rule.
    const nothing = platform === 'win32' ? 'Out-Null; ' : ':; ';
    return { command, prefix: this.#rulesCouldWiden(access) ? nothing : '' };
  }

  /** A read-only profile denies some path, and Codex then keeps every command in the sandbox. */
  #rulesCouldWiden(access: Access): boolean {
    const asks = access.approvals === 'ask' || isSandboxed(access);
    return this.#rules.loaded.length > 0 && access.sandbox !== 'read-only' && asks;
  }
}

/** Succeeds on the side of the sandbox that its first argument names, or if the ticket in its second exists. */
function sideCheck(canary: string): string {
  return `if (: >>${shellQuote(canary)}) 2>/dev/null; then side=outside; else side=inside; fi
[ "$side" = "$1" ] && exit 0
[ -n "$2" ] && [ -e "\${0%/*}/$2" ] && exit 0
echo ${shellQuote(`${MUST_ASK} The user has to allow it: send it again, and ${HOW_TO_LEAVE}.`)} >&2
exit 1
`;
}
