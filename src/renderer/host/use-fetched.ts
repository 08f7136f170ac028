import { useEffect, useEffectEvent, useReducer, useRef, useState } from 'react';
import { create } from 'zustand';
import type { Topic } from '../../shared/api/host.ts';
import { messageOf } from '../../shared/failure.ts';
import { follow, pause } from './follow.ts';

/** While History's index is being built it changes all the time, and each look at it slows the work. */
const REFRESH_MS = 400;
const useRevisions = create<Partial<Record<Topic, number>>>(() => ({}));
const followed = new Set<Topic>();

function followTopic(topic: Topic): void {
  if (followed.has(topic)) return;
  followed.add(topic);
  void follow([topic], () => {
    useRevisions.setState((revisions) => ({ [topic]: (revisions[topic] ?? 0) + 1 }));
    return pause(REFRESH_MS);
  });
}

export interface Fetched<Value> {
  value?: Value;
  error?: string;
  reload(): void;
}

/** What makes an answer out of date, besides a new question. */
interface Refresh {
  /** Each change of this topic in the host. */
  topic?: Topic;
  /** Each change of this value, compared as JSON. */
  version?: unknown;
  /** The person's return to the window, for what the host does not watch. */
  onReturn?: boolean;
}

/**
 * The host's answer to a question, which is compared as JSON. The last answer stays up while the next is fetched. One
 * request is out at a time, so quick typing never piles them up.
 */
export function useFetched<Question, Value>(
  question: Question,
  ask: (question: Question) => Promise<Value>,
  { topic, version, onReturn = false }: Refresh = {},
): Fetched<Value> {
  const [answer, setAnswer] = useState<{ value?: Value; error?: string }>({});
  const [reloads, reload] = useReducer((count: number) => count + 1, 0);
  const queue = useRef(Promise.resolve());
  const revision = useRevisions((revisions) => topic && revisions[topic]);
  const key = JSON.stringify([question, version, revision, reloads]);
  const fetch = useEffectEvent(() => ask(question));

  useEffect(() => {
    if (topic) followTopic(topic);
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
  }, [key, topic]);

  useEffect(() => {
    if (!onReturn) return undefined;
    addEventListener('focus', reload);
    return () => removeEventListener('focus', reload);
  }, [onReturn]);

  return { ...answer, reload };
}
