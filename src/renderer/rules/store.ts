import { create } from 'zustand';
import type { Output } from '../../shared/api/index.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';

export const useRules = create<{ list?: Output<'rules.list'> }>(() => ({}));

export function followRules(): void {
  void follow(['rules'], async () => useRules.setState({ list: await call('rules.list') }));
}
