import type { ReactNode } from 'react';

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }): ReactNode {
  return (
    <span className="shrink-0 font-mono text-xs whitespace-nowrap">
      <span className="text-good">+{additions}</span> <span className="text-bad">-{deletions}</span>
    </span>
  );
}
