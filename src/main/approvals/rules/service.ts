import { isDeepStrictEqual } from 'node:util';
import type { Decider } from '../../../shared/caller.ts';
import {
  describeMatch,
  type Offer,
  type Rule,
  type RuleDraft,
  type RuleMatch,
  type Trial,
} from '../../../shared/rule.ts';
import { oneLine } from '../../../shared/text.ts';
import type { Topics } from '../../callers/topics.ts';
import { homeOf } from '../../machines/paths/home.ts';
import type { Environment } from '../../machines/process/cli.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { RuleStore } from '../../storage/rule-store.ts';
import type { SettingsFile } from '../../storage/settings/settings-file.ts';
import type { Case, Place, Ruling } from '../inbox.ts';
import type { RuleContext } from './context.ts';
import { judge, rulesInForce } from './match.ts';
import { coversHost } from './match-name.ts';
import { offersFor } from './offers.ts';
import { validateDraft } from './validate.ts';

export interface RuleServiceParts {
  store: RuleStore;
  topics: Topics;
  settings: Pick<SettingsFile, 'values'>;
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

  list(): { rules: Rule[] } {
    return { rules: this.#parts.store.all() };
  }

  /** Answers a request and counts the hits. */
  rule(asked: Case): Ruling | null {
    const { store, topics } = this.#parts;
    const binding = store.all().filter(({ effect }) => effect === 'deny' || !asked.request.mustOnlyRead);
    const { verdict, rules } = judge(binding, this.#requestOf(asked), this.#contextOf(asked));
    if (verdict === 'ask') return null;
    for (const { id } of rules) store.countHit(id);
    if (rules.length > 0) topics.bump('rules');
    const by = describeDeciders(rules);
    const message = `Belay's ${by} forbids this. Do not try another way to do the same.`;
    const decider: Decider = rules[0] ? { kind: 'rule', ruleId: rules[0].id } : { kind: 'belay' };
    return { by, decider, decision: verdict === 'allow' ? { verdict } : { verdict, message } };
  }

  /** Counts no hit. */
  try(asked: Case): Trial {
    const { verdict, rules, uncovered = [] } = judge(this.#parts.store.all(), asked.request, this.#contextOf(asked));
    if (verdict !== 'ask') {
      const reason = `${verdict === 'allow' ? 'Allowed' : 'Denied'} by ${describeDeciders(rules)}.`;
      return {
        verdict,
        reason: rules.length > 0 ? reason : 'Allowed, since it only reads inside the folder.',
        offers: [],
      };
    }
    const parts = uncovered.map(({ text }) => `“${oneLine(text, 80)}”`).join(', ');
    const reason = parts
      ? `No rule covers ${parts}, and it is not known to only read inside the folder.`
      : 'No rule covers it.';
    return { verdict, reason, offers: this.offers(asked) };
  }

  offers(asked: Case): Offer[] {
    const offers = offersFor(this.#parts.store.all(), this.#requestOf(asked), this.#contextOf(asked));
    return offers.filter((offer) => !offer.some((match) => this.#holdsSecret(match)));
  }

  /** The hosts that a run's confined commands may reach, for a sandbox that takes a list and cannot ask. */
  hostsOf(place: Place): string[] {
    const rules = rulesInForce(this.#parts.store.all(), [], this.#contextOf(place));
    const hosts = (wanted: Rule['effect']): string[] =>
      rules.flatMap(({ effect, match }) =>
        effect === wanted && match.kind === 'host' ? match.host.toLowerCase() : [],
      );
    const denied = hosts('deny');
    return hosts('allow').filter((host) => !denied.some((each) => coversHost(each, host) || coversHost(host, each)));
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

  has(draft: RuleDraft): boolean {
    return this.#parts.store.all().some((rule) => isSame(rule, draft));
  }

  /** Allow rules were written for Belay's own runs, so they reach a person's terminals only on request. */
  #requestOf({ request, watchedId }: Case): Case['request'] {
    const mayAllow = watchedId === undefined || this.#parts.settings.values.allowRulesWhenWatching;
    return mayAllow ? request : { ...request, personOnly: true };
  }

  #holdsSecret(value: RuleMatch | RuleDraft): boolean {
    return !isDeepStrictEqual(this.#parts.redactor.value(value, 'mixed'), value);
  }

  #contextOf({ request, runId, cwd, addDirs, target, worktree, leavesSandbox }: Place & Partial<Case>): RuleContext {
    const { dataFolder, settings, environmentOf } = this.#parts;
    const env = environmentOf(runId);
    return {
      ...{ runId, cwd, addDirs, target, worktree, leavesSandbox, dataFolder, env },
      allowReading: settings.values.allowReading,
      hiddenByClis: (request?.kind === 'command' && request.hiddenByClis) || null,
      home: homeOf(env),
      platform: target ? 'linux' : process.platform,
      now: Date.now(),
    };
  }
}

function describeDeciders(rules: Rule[]): string {
  const names = rules.map(({ id, label, match }) => `rule ${id} “${oneLine(label || describeMatch(match), 80)}”`);
  return names.join(' and ') || 'the setting “allowReading”';
}

function isSame(a: RuleDraft, b: RuleDraft): boolean {
  const essence = ({ effect, match, scope, expiresAt }: RuleDraft): unknown[] => [effect, match, scope, expiresAt];
  return isDeepStrictEqual(essence(a), essence(b));
}
