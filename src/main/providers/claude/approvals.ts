import { isDeepStrictEqual } from 'node:util';
import { isSandboxed } from '../../../shared/access.ts';
import type { ApprovalRequest } from '../../../shared/approval.ts';
import { messageOf } from '../../../shared/failure.ts';
import { stripControls } from '../../../shared/text.ts';
import { whyOutside } from '../../approvals/confinement/leaving.ts';
import { isHidden, mayEdit } from '../../approvals/confinement/paths.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SessionContext } from '../provider.ts';
import { answeredInput, denialMessage, subjectOf } from './cards.ts';
import type { Commands } from './commands.ts';
import { configFolder } from './files.ts';
import { judge, mayMatchAskRule, type Verdict } from './gate.ts';
import { workingMode } from './launch.ts';
import type { CliRequest, HookCall, PermissionRequest, ToolInput, ToolUse } from './protocol.ts';
import type { Footing, Sandbox } from './sandbox.ts';
import { editedPath, readPath, textField, toolCallEvent } from './tool-events.ts';

/**
 * Has the CLI hold every tool call until Belay replies. Its own permission prompt cannot serve for that: the user's
 * allow rules skip it, and a PermissionRequest hook answers it before a person can. The timeout is 23 days.
 */
export const HOOKS = { PreToolUse: [{ hookCallbackIds: ['belay'], timeout: 2_000_000, onFailure: 'block' }] };

type Denial = { deny: string };
type Answer = { input: ToolInput } | Denial;

/** Refuses a request without asking anyone. */
export function refusal(request: CliRequest, message: string): object {
  return request.subtype === 'hook_callback' ? hookReply('deny', message) : { behavior: 'deny', message };
}

function hookReply(permissionDecision: 'allow' | 'ask' | 'deny', reason?: string, updatedInput?: ToolInput): object {
  const output = { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason: reason, updatedInput };
  return { hookSpecificOutput: output };
}

const NO_WAY_OUT = 'No command may leave the sandbox now. Work inside it, or report what you could not do.';
const LEVEL_CHANGED = "The run's access level changed while this waited. Try it again.";

/** A call as Belay has weighed it. */
interface Weighed {
  verdict: Exclude<Verdict, object>;
  card: ApprovalRequest;
}

/** Holds one session to its access level. Nothing that it replies is saved to a settings file. */
export class Approvals {
  private readonly context: SessionContext;
  private readonly sandbox: Pick<Sandbox, 'prepare' | 'forgetFiles'>;
  private readonly commands: Commands;
  /** Where commands run: the CLI's shell keeps its folder between calls. */
  private cwd: string;
  /** What was allowed in the hook, by call id, until the CLI's own prompt for it arrives. */
  private readonly allowed = new Map<string, ToolInput>();

  constructor(context: SessionContext, sandbox: Approvals['sandbox'], commands: Commands) {
    this.context = context;
    this.sandbox = sandbox;
    this.commands = commands;
    this.cwd = context.cwd;
  }

  answer(request: CliRequest, withdrawn: AbortSignal): Promise<object> {
    if (request.subtype === 'hook_callback') return this.hold(request.input, withdrawn);
    return request.tool_name === 'SandboxNetworkAccess'
      ? this.host(request, withdrawn)
      : this.prompt(request, withdrawn);
  }

  private async hold(call: HookCall, withdrawn: AbortSignal): Promise<object> {
    const tool = { id: call.tool_use_id, name: call.tool_name, input: call.tool_input };
    const agentId = call.agent_id;
    this.cwd = call.cwd;
    // Only now is the file as the call will find it, after the calls before it.
    const weighed = await this.weigh(tool, call.permission_mode === 'plan');
    if ('deny' in weighed) return hookReply('deny', weighed.deny);
    const { verdict, card } = weighed;
    if (card.kind === 'edit') this.context.emit({ type: 'diff', id: tool.id, changes: card.changes, agentId });
    if (card.kind === 'plan') this.context.emit({ type: 'plan', text: card.plan, agentId });
    if (verdict === 'pass') {
      this.noteCommand(tool, card);
      return {};
    }

    const confined = verdict === 'confined' || undefined;
    const answer = await this.ask(tool, { ...card, agentId, confined }, withdrawn);
    if ('deny' in answer) return hookReply('deny', answer.deny);
    // The CLI's deny and ask rules and its safety checks outrank this. Without it, every loop or variable would ask.
    if (confined) return hookReply('allow');
    this.allowed.set(tool.id, answer.input);
    return hookReply('ask', undefined, answer.input === tool.input ? undefined : answer.input);
  }

  private async prompt(request: PermissionRequest, withdrawn: AbortSignal): Promise<object> {
    const tool = { id: request.tool_use_id, name: request.tool_name, input: request.input };
    const isPlan = tool.name === 'ExitPlanMode';
    const insists = request.suppress_always_allow_rule || request.default_to_no;
    // A rule may have given the first answer, and another hook may have rewritten the call since.
    const settled = isDeepStrictEqual(this.allowed.get(tool.id), tool.input) && (isPlan || !insists);
    this.allowed.delete(tool.id);

    let answer: Answer = { input: tool.input };
    if (!settled) {
      const weighed = await this.weigh(tool, false);
      if ('deny' in weighed) return refusal(request, weighed.deny);
      const { decision_reason: said, decision_reason_type: cause, agent_id: agentId } = request;
      const personOnly = insists || cause === 'rule' || undefined;
      // A confined command could read the same file.
      const isFreeRead =
        weighed.verdict === 'pass' &&
        cause === 'workingDir' &&
        readPath(tool, this.cwd, this.context.cli.home) !== null;
      // In plan mode the CLI asks about a command whatever the hook said, and gives no cause.
      const isRoutine = weighed.verdict === 'confined' ? !cause : isFreeRead && isSandboxed(this.context.access());
      const confined = (isRoutine && !personOnly) || undefined;
      const reason = said ? stripControls(said) : weighed.card.reason;
      answer = await this.ask(tool, { ...weighed.card, agentId, reason, personOnly, confined }, withdrawn);
    }
    if ('deny' in answer) return refusal(request, answer.deny);
    const setMode = { type: 'setMode', mode: workingMode(this.context.options.access), destination: 'session' };
    return { behavior: 'allow', updatedInput: answer.input, updatedPermissions: isPlan ? [setMode] : undefined };
  }

  /** The command waits meanwhile. The CLI remembers an allowed host until its process ends. */
  private async host(request: PermissionRequest, withdrawn: AbortSignal): Promise<object> {
    const { context } = this;
    if (context.access().sandbox === 'read-only' || context.isPlanning()) return refusal(request, NO_WAY_OUT);
    const card = { kind: 'host', host: textField(request.input, 'host'), agentId: request.agent_id } as const;
    const answer = await this.ask(
      { id: request.tool_use_id, name: request.tool_name, input: request.input },
      card,
      withdrawn,
    );
    return 'deny' in answer ? refusal(request, answer.deny) : { behavior: 'allow', updatedInput: answer.input };
  }

  private async weigh(tool: ToolUse, inPlanMode: boolean): Promise<Weighed | Denial> {
    const { context, cwd } = this;
    const { files } = context.cli.machine;
    const [access, planning] = [context.access(), context.isPlanning()];
    const card: ApprovalRequest = await subjectOf(tool, cwd, files);
    card.reason = textField(tool.input, 'description') || undefined;
    const [edited, read] = [editedPath(tool, cwd), readPath(tool, cwd, context.cli.home)];
    let staysInside = false;
    if (card.kind === 'command') {
      const footing = await this.prepareSandbox();
      if ('deny' in footing) return footing;
      const place = this.place(tool, card.command, footing);
      if ('deny' in place) return place;
      staysInside = place.isConfined;
      // Belay's own rules and free reads must not answer for a person. For a confined command the CLI asks by itself.
      if (!staysInside && mayMatchAskRule(footing.askRules, tool, card.command)) card.personOnly = true;
      Object.assign(card, { outsideSandbox: place.isOutside, note: place.note });
    } else if (edited && isSandboxed(access)) {
      staysInside = await mayEdit(await context.boundary(), files, [{ path: edited, kind: 'update', diff: '' }]);
    }
    const plans = pathStyle(cwd).join(configFolder(context.cli), 'plans');
    const verdict = judge(tool, {
      access,
      planning,
      plansFolder: inPlanMode || planning ? await files.realPath(plans) : null,
      target: edited && (await files.realPath(edited)),
      staysInside,
      readsHidden: read !== null && (await isHidden(await context.boundary(), files, read)),
    });
    return typeof verdict === 'object' ? verdict : { verdict, card };
  }

  /** Where a command would run. `isConfined` is for Belay's boundary, and not for a sandbox of the user's own. */
  private place(
    { name, input }: ToolUse,
    command: string,
    footing: Footing,
  ): { isOutside: boolean; isConfined: boolean; note?: string } | Denial {
    if (!footing.isSandboxed || name !== 'Bash') return { isOutside: true, isConfined: false };
    const { boundary, mayLeave } = footing;
    if (input.dangerouslyDisableSandbox && !mayLeave) return { deny: NO_WAY_OUT };
    const note = (boundary && mayLeave && whyOutside(command, this.context.cli.machine.platform)) || undefined;
    const isOutside = Boolean(input.dangerouslyDisableSandbox || note);
    return { isOutside, isConfined: boundary !== null && !isOutside, note };
  }

  private async prepareSandbox(): Promise<Footing | Denial> {
    try {
      return await this.sandbox.prepare(this.cwd);
    } catch (error) {
      const deny = `No command can run at this access level. ${messageOf(error)}`;
      this.context.emit({ type: 'notice', level: 'warning', text: deny });
      return { deny };
    }
  }

  /** Has an allowed command run where its card said, whatever has become of the level since. */
  private async asAllowed(tool: ToolUse, outside: boolean): Promise<Answer> {
    const footing = await this.prepareSandbox();
    if ('deny' in footing) return footing;
    const { input } = tool;
    if (!outside) return footing.isSandboxed ? { input } : { deny: LEVEL_CHANGED };
    if (!footing.isSandboxed || tool.name !== 'Bash') return { input };
    return footing.mayLeave ? { input: { ...input, dangerouslyDisableSandbox: true } } : { deny: LEVEL_CHANGED };
  }

  private noteCommand({ id }: ToolUse, card: ApprovalRequest): void {
    if (card.kind === 'command') this.commands.allowed(id, { text: card.command, isConfined: !card.outsideSandbox });
  }

  private async ask(tool: ToolUse, card: ApprovalRequest, withdrawn: AbortSignal): Promise<Answer> {
    const decision = await this.context.ask({ ...card, toolId: tool.id }, withdrawn);
    if (decision.verdict === 'deny') return { deny: denialMessage(decision) };
    if (card.kind === 'question') return { input: answeredInput(tool, card.questions, decision.answers) };
    if (card.kind !== 'command') return { input: tool.input };
    const command = decision.command ?? card.command;
    const allowed = decision.command ? { ...tool, input: { ...tool.input, command } } : tool;
    // The CLI's stream keeps the original command.
    if (decision.command) this.context.emit({ ...toolCallEvent(allowed), agentId: card.agentId });
    this.noteCommand(tool, { ...card, command });
    const answer = await this.asAllowed(allowed, card.outsideSandbox);
    if (card.outsideSandbox) this.sandbox.forgetFiles();
    return answer;
  }
}
