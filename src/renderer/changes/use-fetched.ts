import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '../../shared/failure.ts';

/** Fetches again whenever `version` changes. The last value stays up meanwhile, and a late answer is dropped. */
export function useFetched<T>(version: string, fetch: () => Promise<T>): { value?: T; error?: string } {
  const [state, setState] = useState<{ value?: T; error?: string }>({});
  const start = useEffectEvent(fetch);
  useEffect(() => {
    let current = true;
    start().then(
      (value) => current && setState({ value }),
      (failure: unknown) => current && setState(({ value }) => ({ value, error: messageOf(failure) })),
    );
    return () => {
      current = false;
    };
  }, [version]);
  return state;
}
