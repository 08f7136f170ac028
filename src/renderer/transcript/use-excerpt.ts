import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { messageOf } from '../../shared/failure.ts';
import { BREATHER_MS, pause, RETRY_MS } from '../host/follow.ts';
import { type Excerpt, Reading, type ReadingOptions } from './reading.ts';

/** Keeps up with `lastSeq`. The other options are read once: remount to change them. */
export function useExcerpt(options: ReadingOptions): { excerpt?: Excerpt; error?: string } {
  const [state, setState] = useState<{ excerpt?: Excerpt; error?: string }>({});
  const latest = useEffectEvent(() => options);
  const wake = useRef<() => void>(undefined);

  useEffect(() => {
    const stop = new AbortController();
    const reading = new Reading(latest());
    async function keepUp(): Promise<void> {
      while (!stop.signal.aborted) {
        const { lastSeq } = latest();
        try {
          setState({ excerpt: await reading.readTo(lastSeq, stop.signal) });
          await pause(BREATHER_MS);
          if (latest().lastSeq === lastSeq) await new Promise<void>((resolve) => (wake.current = resolve));
        } catch (error) {
          setState(({ excerpt }) => ({ excerpt, error: messageOf(error) }));
          await pause(RETRY_MS);
        }
      }
    }
    void keepUp();
    return () => stop.abort();
  }, []);
  useEffect(() => wake.current?.(), [options.lastSeq]);
  return state;
}
