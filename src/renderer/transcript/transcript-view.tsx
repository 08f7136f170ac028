import { useKept } from '../ui/kept.ts';
import './transcript.css';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/text.tsx';
import { FindBar, type Found } from './find-bar.tsx';
import type { ReadingOptions } from './reading.ts';
import { RowList } from './row-list.tsx';
import { SubjectContext } from './subject.ts';
import { useExcerpt } from './use-excerpt.ts';

/** `request` counts the requests to search, so that a second one puts the focus back in the box. */
export interface Finding {
  request: number;
  onClose(): void;
}

interface TranscriptViewProps extends ReadingOptions {
  /** Names what is shown. A later view of the same subject opens as this one was left. */
  subject: string;
  /** Whether more may come. */
  live: boolean;
  /** Words to mark in the anchor's row. */
  words?: string[];
  finding?: Finding;
  /** Set for a run's own transcript. */
  runId?: number;
  /** Whether its files are on this computer. */
  isLocal: boolean;
}

function Part(props: TranscriptViewProps & { onAnchor(seq: number): void }): ReactNode {
  const { subject, anchor, cwd, live, words, finding, onAnchor } = props;
  const { excerpt, error } = useExcerpt(props);
  const { items = [], anchorIndex, earlier, later } = excerpt ?? {};
  // Once the person has searched, the anchor no longer draws the list to it.
  const [sought, setSought] = useState<{ found?: Found }>();
  const anchored = useMemo(
    () => (anchorIndex === undefined ? undefined : { index: anchorIndex, words: words ?? [] }),
    [anchorIndex, words],
  );
  const isFinding = finding !== undefined && finding.request > 0;
  const found = sought ? (isFinding ? sought.found : undefined) : anchored;
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      {isFinding && (
        <FindBar
          key={finding.request}
          items={items}
          found={sought?.found}
          onFind={(found) => setSought({ found })}
          onClose={finding.onClose}
        />
      )}
      {earlier !== undefined && (
        <Button look="quiet" className="text-xs" onClick={() => onAnchor(earlier)}>
          <ArrowUp size={12} /> Load the earlier part
        </Button>
      )}
      {items.length > 0 ? (
        <RowList subject={`${subject} ${anchor}`} items={items} cwd={cwd} live={live} found={found} />
      ) : (
        <p className="flex-1 p-4 text-center text-muted">
          {excerpt ? `Nothing is recorded${live ? ' yet' : ''}.` : ''}
        </p>
      )}
      {later !== undefined && (
        <Button look="quiet" className="text-xs" onClick={() => onAnchor(later)}>
          <ArrowDown size={12} /> Load the later part
        </Button>
      )}
      {error && (
        <div className="p-2">
          <ErrorText>The transcript cannot be read just now. {error}</ErrorText>
        </div>
      )}
    </div>
  );
}

/** Fills a flex box. Remount it for another conversation or anchor. */
export function TranscriptView(props: TranscriptViewProps): ReactNode {
  const [anchor, setAnchor] = useKept(`${props.subject} anchor`, props.anchor);
  const { runId, isLocal, cwd } = props;
  const subject = useMemo(() => ({ runId, folder: isLocal ? cwd : undefined }), [runId, isLocal, cwd]);
  return (
    <SubjectContext value={subject}>
      <Part key={anchor} {...props} anchor={anchor} onAnchor={setAnchor} />
    </SubjectContext>
  );
}
