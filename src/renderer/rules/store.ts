import { create } from 'zustand';
import type { Output } from '../../shared/api/index.ts';
import type { Rule } from '../../shared/rule.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';

export const useRules = create<{ list?: Output<'rules.list'> }>(() => ({}));

/** A lasting rule for reading, anywhere: what the starter set is made of. */
export function isStarter({ match, scope, expiresAt }: Rule): boolean {
  return match.kind === 'prefix' && match.readOnly === true && scope.kind === 'everywhere' && expiresAt === null;
}

export function followRules(): void {
  void follow(['rules'], async () => useRules.setState({ list: await call('rules.list') }));
}
