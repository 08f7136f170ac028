import { randomUUID } from 'node:crypto';
import { type Access, isSandboxed, isWithin } from '../../shared/access.ts';
import type { CallerRecord } from '../../shared/caller.ts';
import { IdentityName } from '../../shared/identity.ts';
import type { Message } from '../../shared/message.ts';
import type { Run, RunSummary, StartRequest } from '../../shared/run.ts';
import { hasEnded } from '../../shared/run-status.ts';
import { isLeaseName } from '../../shared/target.ts';
import { type Caller, recordOf } from '../callers/caller.ts';
import { Pools } from '../machines/targets/pools.ts';
import { checkoutsAbove } from '../projects/git/checkout.ts';
import type { Provider } from '../providers/provider.ts';
import { findRole, type Role, roleFiles } from '../providers/roles.ts';
import type { SandboxProofs } from '../providers/sandbox-proofs.ts';
import { admittedVariables } from './agent-variables.ts';
import { composeMessage } from './compose.ts';
import { withProjectLevel } from './default-access.ts';
import { draftRun } from './draft.ts';
import { answerableFor, ceilingOf, checkDepth, checkWithinParent, mayDelegate } from './limits.ts';
import type { Messenger } from './messenger.ts';
import type { RunParts } from './parts.ts';
import { checkQuotaChoice } from './quota-wait.ts';
import { prepareReview } from './review.ts';
import { requireCheck } from './scripts/check-loop.ts';

type Origin = Pick<Run, 'forkedFrom' | 'forkedConversationId' | 'resumed' | 'pendingStart' | 'pendingFiles'>;

/** Turns requests into new runs. */
export class Launcher {
  readonly #parts: RunParts;
  readonly #messenger: Messenger;
  readonly #proofs: SandboxProofs;
  readonly #pools: Pools;

  constructor(parts: RunParts, messenger: Messenger, proofs: SandboxProofs) {
    this.#parts = parts;
    this.#messenger = messenger;
    this.#proofs = proofs;
    this.#pools = new Pools({
      membersOf: (name) => parts.machines.membersOf(name),
      slotsOf: (target) => parts.machines.slotsOf(target),
      turnsOn: (target) => parts.queue.turnsOn(target),
    });
  }

  /** `replaced` is the run whose work it takes over. */
  async start(
    request: StartRequest,
    caller: Caller,
    replaced: RunSummary | null = null,
    origin: Origin = {},
  ): Promise<Run> {
    const { providers, settings, conversations, machines } = this.#parts;
    if (request.target === undefined || machines.leases.isHeldBy(caller, request.target)) {
      return this.#start(request, caller, replaced, origin);
    }
    settings.requireValid();
    const provider = providers.get(request.provider);
    const [first] = conversations.runsIn({ provider: provider.id, conversationId: request.conversationId ?? null });
    return this.#pools.place(
      request.target,
      first?.target,
      (target) => providers.ready(provider, target),
      (target) => this.#start({ ...request, target }, caller, replaced, origin),
    );
  }

  /** Starts them all, or none if one is refused. */
  async startComparison(requests: StartRequest[], caller: Caller): Promise<Run[]> {
    const comparison = randomUUID();
    const drafted = await Promise.all(
      requests.map(async (request) => ({
        request,
        message: await composeMessage(this.#parts, request, request, caller),
        draft: await this.#draft(request, caller, null),
      })),
    );
    return drafted.map(({ request, draft, message }) =>
      this.#launch({ ...draft, comparison }, request, message, caller),
    );
  }

  async #start(asked: StartRequest, caller: Caller, replaced: RunSummary | null, origin: Origin): Promise<Run> {
    const { variables, conversations } = this.#parts;
    const { request, warnings, reviewOf } = await prepareReview(this.#parts, asked);
    const { provider, conversationId = null } = request;
    const continued = conversations.runsIn({ provider, conversationId }).at(-1);
    const message = await composeMessage(this.#parts, request, request, caller);
    const supplied = { ...caller, variables: variables.forNew(caller, replaced, continued) };
    const draft = await this.#draft(request, supplied, replaced);
    const whole = { ...draft, ...origin, reviewOf, warnings: [...draft.warnings, ...warnings] };
    return this.#launch(whole, request, message, supplied, continued ?? replaced);
  }

  async #draft(request: StartRequest, caller: Caller, replaced: RunSummary | null): Promise<Omit<Run, 'id'>> {
    const { providers, settings, redactor, machines, worktrees, runs, conversations } = this.#parts;
    const { maxDepth, maxTokens } = settings.requireValid();
    const provider = providers.get(request.provider);
    checkQuotaChoice(request.onQuota, providers);
    this.#checkIdentity(request, caller);
    // A hand-off keeps its parent. Without one it would escape the budget and Stop, and queue behind that parent.
    const inherited = replaced?.parentId && runs.isWorking(replaced.parentId) ? replaced.parentId : null;
    const parentId = caller.runId ?? inherited;
    const role = await this.#roleFor(provider, request, caller);
    const machine = await machines.get(request.target);
    const redact = (text: string): string => redactor.text(text);
    // A delegated run already spends from the budget above it.
    const budgeted = { ...request, maxTokens: request.maxTokens ?? (parentId === null ? maxTokens : undefined) };
    const starter = recordOf(replaced ? answerableFor(replaced, caller) : caller);
    const place = await this.#parts.projects.placeOn(machine, request);
    const level = this.#levelFor(
      { ...request, ...place, sandbox: request.sandbox ?? role?.sandbox },
      starter,
      parentId,
    );
    const asked = await draftRun({ ...budgeted, ...level }, { provider, role, machine, starter, parentId, redact });
    const [[repository]] = await Promise.all([
      checkoutsAbove(machine, asked.cwd),
      providers.ready(provider, asked.target, caller.variables),
    ]);

    const parent = parentId === null ? undefined : runs.requireWorking(parentId);
    const draft = worktrees.locate({ ...asked, repository }, parent);
    // The run that it replaces was checked against that parent, before it was given any worktree.
    if (parent && parent.id !== inherited) checkWithinParent(draft, parent);
    if (!replaced) await requireCheck(draft, machine, this.#parts.projects);
    checkDepth(runs.lineage(parentId), maxDepth);
    await this.#checkSandbox(draft, caller);
    const ended = conversations.runsIn(draft).filter(({ status }) => hasEnded(status));
    await Promise.all(ended.map(({ id }) => runs.untilDetached(id)));
    return request.isolation ? worktrees.isolate(draft, request) : draft;
  }

  /** Many targets have no sandbox. In one of Paperclip's a trial takes too long to be made twice, so the run's own refuses. */
  async #checkSandbox({ provider, target, options }: Omit<Run, 'id'>, { variables }: Caller): Promise<void> {
    if (target === undefined || isLeaseName(target) || !isSandboxed(options.access)) return;
    const { problem } = await this.#proofs.of(provider, false, target, variables);
    if (problem) throw new Error(problem);
  }

  #levelFor(request: StartRequest, starter: CallerRecord, parentId: number | null): Partial<StartRequest> {
    const { projects, settings, runs } = this.#parts;
    const { cwd, target, addDirs, sandbox, approvals } = request;
    const reach = { cwd, target, options: { addDirs } };
    const levels = projects.levelsOf(reach);
    const mayHave = (access: Access): boolean =>
      isWithin(access, ceilingOf(settings.values, starter, levels)) &&
      (parentId === null || mayDelegate(access, reach, runs.read({ id: parentId }), projects));
    return withProjectLevel({ sandbox, approvals }, levels, mayHave);
  }

  /** Checks what may have changed while the run was drafted, and starts it with no wait in between. */
  #launch(
    draft: Omit<Run, 'id'>,
    request: StartRequest,
    message: Message,
    caller: Caller,
    earlier?: RunSummary | null,
  ): Run {
    const { journal, worktrees, runs, conversations, variables } = this.#parts;
    runs.checkAccepting();
    if (draft.parentId !== null) runs.requireWorking(draft.parentId);
    worktrees.checkUsable(draft);
    conversations.check(draft, null);
    if (earlier?.provider === draft.provider) variables.checkPayer(earlier, caller.variables, caller);
    const run = journal.create({ ...draft, warnings: [] });
    variables.keep(run, caller.variables);
    const live = runs.revive(run);
    if (request.identity) live.agent.holdIdentity(request.identity);
    for (const warning of draft.warnings) live.warn(warning);
    this.#messenger.post(live, message, caller);
    return runs.read({ id: live.run.id });
  }

  #checkIdentity({ identity = {}, target }: StartRequest, caller: Caller): void {
    const { settings, machines } = this.#parts;
    const isLeased = machines.leases.isHeldBy(caller, target);
    const admitted = caller.rights.has('bring') ? admittedVariables(identity, settings.values.passEnv, isLeased) : {};
    const refused = Object.keys(identity).filter(
      (name) => !IdentityName.safeParse(name).success && !Object.hasOwn(admitted, name),
    );
    if (refused.length === 0) return;
    throw new Error(
      `A run cannot be given ${refused.join(', ')}. It takes PAPERCLIP_*, and from Paperclip credentials and what passEnv lists.`,
    );
  }

  async #roleFor(
    provider: Provider,
    { agent, target }: StartRequest,
    { variables }: Caller,
  ): Promise<Role | undefined> {
    const role = findRole(this.#parts.dataFolder, agent);
    if (role || agent === undefined) return role;
    await this.#parts.providers.ready(provider, target, variables);
    const own = await this.#parts.providers.agentsOf(provider, target, variables);
    if (own.some(({ name }) => name === agent)) return undefined;
    const names = [...roleFiles(this.#parts.dataFolder), ...own].map(({ name }) => name).join(', ');
    throw new Error(`${provider.label} has no agent "${agent}". Use one of: ${names}.`);
  }
}
