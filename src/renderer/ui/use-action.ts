import { useState } from 'react';
import { messageOf } from '../../shared/failure.ts';
import { showingProgress } from './work.ts';

export interface Action {
  busy: boolean;
  /** Why the latest work failed. */
  error: string | undefined;
  run(work: () => Promise<unknown>): void;
  clear(): void;
}

/** For work whose failure is shown beside its control. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(work: () => Promise<unknown>): Promise<void> {
    setState({ ...state, busy: true });
    try {
      await showingProgress(work());
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: messageOf(error) });
    }
  }
  return { busy: state.busy, error: state.error, run, clear: () => setState({ busy: false }) };
}
