import type { RuleDraft } from '../../../shared/rule.ts';
import { READING_COMMANDS } from './reading-commands.ts';

export const STARTER_RULES: RuleDraft[] = READING_COMMANDS.map((prefix) => ({
  effect: 'allow',
  match: { kind: 'prefix', prefix, readOnly: true },
  scope: { kind: 'everywhere' },
  expiresAt: null,
}));
