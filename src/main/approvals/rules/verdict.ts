import type { CommandPart } from './shell-parts.ts';

export interface Verdict<R> {
  verdict: 'allow' | 'deny' | 'ask';
  /** Those that decided. A command that only reads is allowed by none. */
  rules: R[];
  /** Where a command could be taken apart: the parts for which a person is asked. */
  uncovered?: CommandPart[];
}

export const ASK: Verdict<never> = { verdict: 'ask', rules: [] };

export function allowedBy<R>(rules: R[]): Verdict<R> {
  return { verdict: 'allow', rules };
}

export function deniedBy<R>(rule: R): Verdict<R> {
  return { verdict: 'deny', rules: [rule] };
}

/** For a request that one rule answers whole. */
export function decidedBy<R extends { effect: 'allow' | 'deny' }>(rule: R | undefined): Verdict<R> {
  return rule ? { verdict: rule.effect, rules: [rule] } : ASK;
}
