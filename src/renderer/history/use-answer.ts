import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../shared/failure.ts';
import { follow, pause } from '../host/follow.ts';

/** While the index is being built it changes all the time, and each look at it slows the work. */
const REFRESH_MS = 400;
const useRevision = create(() => 0);
let isFollowing = false;

function followHistory(): void {
  if (isFollowing) return;
  isFollowing = true;
  void follow(['history'], () => {
    useRevision.setState((count) => count + 1);
    return pause(REFRESH_MS);
  });
}

export interface Answer<Value> {
  value?: Value;
  error?: string;
}

/**
 * Asks History again when it or the question changes, and keeps the last answer meanwhile. One request is out at a
 * time, so quick typing never piles them up.
 */
export function useAnswer<Question, Value>(
  question: Question,
  ask: (question: Question) => Promise<Value>,
): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value>>({});
  const queue = useRef(Promise.resolve());
  const revision = useRevision();
  const key = JSON.stringify(question);
  const fetch = useEffectEvent(() => ask(question));

  useEffect(() => {
    followHistory();
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      try {
        setAnswer({ value: await fetch() });
      } catch (error) {
        setAnswer({ error: messageOf(error) });
      }
    });
    return () => {
      wanted = false;
    };
  }, [key, revision]);
  return answer;
}
