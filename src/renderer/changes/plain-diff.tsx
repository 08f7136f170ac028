import type { ReactNode } from 'react';
import { parseHunks } from '../../shared/diff-lines.ts';
import { clip } from '../../shared/text.ts';
import { Revealed } from '../ui/revealed.tsx';

const MAX_LINES = 500;
const TINTS: Record<string, string> = { '+': 'bg-good/10', '-': 'bg-bad/10', '@': 'bg-well text-muted' };

/** Hunks to glance at, with nothing to do on them. */
export function PlainDiff({ diff }: { diff: string }): ReactNode {
  const lines = parseHunks(diff).flatMap((hunk) => [{ sign: '@', text: hunk.header }, ...hunk.lines]);
  return (
    <div className="border-t font-mono text-xs/4.5">
      {lines.slice(0, MAX_LINES).map(({ sign, text }, at) => (
        <div key={at} className={`px-2.5 whitespace-pre-wrap tab-4 wrap-anywhere ${TINTS[sign] ?? ''}`}>
          <Revealed text={`${sign === '@' ? '' : `${sign} `}${clip(text, 1000).replace(/\r$/, '␍')}`} />
        </div>
      ))}
      {lines.length > MAX_LINES && <p className="px-2.5 text-muted">and {lines.length - MAX_LINES} more lines</p>}
    </div>
  );
}
