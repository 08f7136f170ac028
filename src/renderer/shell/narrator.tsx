import { type ReactNode, useEffect, useState } from 'react';
import { call } from '../host/connection.ts';
import { selectedRun } from '../stores/panes.ts';
import { useRuns } from '../stores/runs.ts';
import { isOn, useScreenReaderMode } from '../ui/screen-reader-mode.ts';
import { type News, newsOf } from './spoken-news.ts';

const KEPT_LINES = 20;
const SPOKEN_CHARS = 2000;

async function wording(id: number, { text, withAnswer }: News): Promise<string> {
  const answer = withAnswer && (await call('runs.get', { id }).catch(() => undefined))?.answer;
  if (!answer) return text;
  return `${text} ${answer.slice(0, SPOKEN_CHARS)}${answer.length > SPOKEN_CHARS ? '… The rest is in the transcript.' : ''}`;
}

/** A pane's text is drawn again as it streams, so a screen reader is given whole steps and answers here instead. */
function Narration(): ReactNode {
  const [lines, setLines] = useState<{ key: number; text: string }[]>([]);
  useEffect(() => {
    const add = (text: string): void =>
      setLines((said) => [...said.slice(-KEPT_LINES), { key: (said.at(-1)?.key ?? 0) + 1, text }]);
    return useRuns.subscribe(({ byId }, before) => {
      const selected = selectedRun()?.id;
      for (const run of byId.values()) {
        const news = newsOf(before.byId.get(run.id), run, run.id === selected);
        if (news) void wording(run.id, news).then(add);
      }
    });
  }, []);
  return (
    <div role="log" aria-live="polite" aria-label="What the agents do" className="sr-only">
      {lines.map(({ key, text }) => (
        <p key={key}>{text}</p>
      ))}
    </div>
  );
}

export function Narrator(): ReactNode {
  return useScreenReaderMode(isOn) && <Narration />;
}
