import { isDeepStrictEqual } from 'node:util';
import { describeMatch, type Rule, type RuleDraft, type RuleMatch } from '../../../shared/rule.ts';
import { oneLine } from '../../../shared/text.ts';
import type { Topics } from '../../callers/topics.ts';
import { homeOf } from '../../machines/paths/home.ts';
import type { Environment } from '../../machines/process/cli.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { RuleStore } from '../../storage/rule-store.ts';
import type { Case, Ruling } from '../inbox.ts';
import type { RuleContext } from './context.ts';
import { judge, validateDraft } from './match.ts';
import { offersFor } from './offers.ts';
import { STARTER_RULES } from './starter-set.ts';

export interface RuleServiceParts {
  store: RuleStore;
  topics: Topics;
  redactor: Redactor;
  dataFolder: string;
  /** The host's variables, under those of the run's caller. */
  environmentOf(runId: number): Environment;
}

export class RuleService {
  readonly #parts: RuleServiceParts;

  constructor(parts: RuleServiceParts) {
    this.#parts = parts;
  }

  list(): { rules: Rule[]; starterSetOn: boolean } {
    const rules = this.#parts.store.all();
    return { rules, starterSetOn: STARTER_RULES.every((starter) => rules.some((rule) => isSame(rule, starter))) };
  }

  /** Answers a request and counts the hit. */
  rule(asked: Case): Ruling | null {
    const rule = this.match(asked);
    if (!rule) return null;
    this.#parts.store.countHit(rule.id);
    this.#parts.topics.bump('rules');
    const by = `rule ${rule.id} “${oneLine(rule.label || describeMatch(rule.match), 80)}”`;
    const message = `The user's ${by} forbids this. Do not try another way to do the same.`;
    return {
      by,
      decider: { kind: 'rule', ruleId: rule.id },
      decision: rule.effect === 'allow' ? { verdict: 'allow' } : { verdict: 'deny', message },
    };
  }

  match(asked: Case): Rule | null {
    return judge(this.#parts.store.all(), asked.request, this.#contextOf(asked))?.rule ?? null;
  }

  offers(asked: Case): RuleMatch[] {
    return offersFor(asked.request, this.#contextOf(asked)).filter((match) => !this.#holdsSecret(match));
  }

  check(draft: RuleDraft): void {
    const problem = validateDraft(draft);
    if (problem) throw new Error(problem);
    if (this.#holdsSecret(draft)) throw new Error('This rule holds a credential, and Belay stores none. Leave it out.');
  }

  save(draft: RuleDraft, id?: number): Rule {
    this.check(draft);
    const { store, topics } = this.#parts;
    const rule = id === undefined ? store.add(draft) : store.replace(id, draft);
    topics.bump('rules');
    return rule;
  }

  revoke(id: number): void {
    this.#parts.store.remove(id);
    this.#parts.topics.bump('rules');
  }

  setStarterSet(on: boolean): void {
    const rules = this.#parts.store.all();
    for (const starter of STARTER_RULES) {
      const present = rules.filter((rule) => isSame(rule, starter));
      if (on && present.length === 0) this.save(starter);
      if (!on) for (const { id } of present) this.revoke(id);
    }
  }

  #holdsSecret(value: RuleMatch | RuleDraft): boolean {
    return !isDeepStrictEqual(this.#parts.redactor.value(value), value);
  }

  #contextOf({ runId, cwd, target, worktree }: Case): RuleContext {
    const { dataFolder } = this.#parts;
    const env = this.#parts.environmentOf(runId);
    const platform = target ? 'linux' : process.platform;
    return { runId, cwd, target, worktree, dataFolder, env, home: homeOf(env), platform, now: Date.now() };
  }
}

function isSame(a: RuleDraft, b: RuleDraft): boolean {
  const essence = ({ effect, match, scope, expiresAt }: RuleDraft): unknown[] => [effect, match, scope, expiresAt];
  return isDeepStrictEqual(essence(a), essence(b));
}
