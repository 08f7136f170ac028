import { type Access, ASK_FIRST, describeAccess, isSameAccess, isSandboxed, narrowest } from '../../shared/access.ts';
import type { ParsedInput } from '../../shared/api/index.ts';
import type { Run } from '../../shared/run.ts';
import { hasEnded } from '../../shared/run-status.ts';
import type { Caller } from '../callers/caller.ts';
import { SandboxProofs } from '../providers/sandbox-proofs.ts';
import { checkAccess } from './draft.ts';
import { mayDelegate } from './limits.ts';
import type { LiveRun } from './live-run.ts';
import type { RunParts } from './parts.ts';
import { outcomeOfFailure } from './tally.ts';

/** Changes runs' access levels for a person, and keeps what they delegated within the new ones. */
export class LevelChanger {
  readonly proofs: SandboxProofs;
  readonly #parts: RunParts;
  readonly #changing = new Set<number>();

  constructor(parts: RunParts) {
    this.#parts = parts;
    this.proofs = new SandboxProofs(parts.providers);
  }

  /** Resolves once the new level holds, for the run and for all under it. */
  async change({ id, access: asked, planId }: ParsedInput<'access.change'>, person: Caller): Promise<Run> {
    const { runs, inbox } = this.#parts;
    if (this.#changing.has(id)) throw new Error(`The level of run ${id} is being changed just now.`);
    this.#changing.add(id);
    try {
      const access = narrowest([asked]);
      await this.#check(runs.read({ id }), access);
      const run = runs.read({ id });
      const isSame = isSameAccess(access, run.options.access);
      if (planId !== undefined) this.#checkPlan(id, planId, access);
      if (!isSame) runs.find(id)?.checkCanChangeAccess();
      // No `await` may come between this and `changeAccess`, or the agent could start on the plan at the old level.
      if (planId !== undefined) inbox.decide(planId, { verdict: 'allow' }, person);
      if (isSame) return run;
      const reason = planId === undefined ? 'by you' : 'with the plan';
      // Delegates are narrowed last, because until its level has changed the agent can still start more of them.
      await runs.revive(run).changeAccess(access, reason, planId !== undefined);
      await this.#narrowDelegates(id);
      return runs.read({ id });
    } finally {
      this.#changing.delete(id);
    }
  }

  async #check(run: Run, access: Access): Promise<void> {
    const { settings, runs, projects } = this.#parts;
    settings.requireValid();
    runs.checkAccepting();
    await this.#checkEnforceable(run, access);
    const parent = run.parentId === null ? undefined : runs.read({ id: run.parentId });
    if (!parent || hasEnded(parent.status) || mayDelegate(access, run, parent, projects)) return;
    throw new Error(
      `Run ${parent.id} (${describeAccess(parent.options.access)}) delegated this one, and would gain that access through it. Change its level first.`,
    );
  }

  /** A sandbox is proven first, or a run that was working would end for the lack of one. */
  async #checkEnforceable({ options, cwd, provider, target, id }: Run, access: Access): Promise<void> {
    const { providers, machines, variables } = this.#parts;
    checkAccess({ ...options, access }, cwd, {
      provider: providers.get(provider),
      machine: await machines.get(target),
    });
    if (!isSandboxed(access)) return;
    const { problem } = await this.proofs.of(provider, false, target, variables.of(id));
    if (problem) throw new Error(problem);
  }

  #checkPlan(id: number, planId: number, { sandbox }: Access): void {
    const card = this.#parts.inbox.pending.find((each) => each.id === planId);
    if (card?.runId !== id || card.request.kind !== 'plan')
      throw new Error(`Run ${id} no longer waits with that plan.`);
    if (sandbox === 'read-only') throw new Error('A read-only run cannot carry out a plan. Choose another level.');
  }

  /** Nearest first, since each is held to the one above it. One that cannot be narrowed is stopped. */
  async #narrowDelegates(id: number): Promise<void> {
    const { runs, projects } = this.#parts;
    const below = runs.treeOf(id).filter(({ run }) => run.id !== id);
    for (const live of below.sort((a, b) => a.ancestors.length - b.ancestors.length)) {
      const { run } = live;
      const above = live.ancestors.slice(0, live.ancestors.indexOf(id) + 1).map((each) => runs.read({ id: each }));
      const fits = (level: Access): boolean => above.every((parent) => mayDelegate(level, run, parent, projects));
      if (fits(run.options.access)) continue;
      const within = narrowest([run, ...above].map(({ options }) => options.access));
      const access = fits(within) ? within : narrowest([within, ASK_FIRST]);
      try {
        await this.#checkEnforceable(run, access);
        live.checkCanChangeAccess();
        await runs.revive(runs.read({ id: run.id })).changeAccess(access, `with that of run ${id}`, false);
      } catch {
        await this.#stop(live, id);
      }
    }
  }

  #stop(live: LiveRun, id: number): Promise<void> {
    const message = `Stopped because run ${id}, which delegated it, now has less access than it.`;
    return this.#parts.runs.stop([live], () => outcomeOfFailure({ kind: 'stopped', message }));
  }
}
