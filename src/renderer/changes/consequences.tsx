import type { ReactNode } from 'react';
import { describeBranch, type Worktree } from '../../shared/changes.ts';
import { Revealed } from '../ui/revealed.tsx';
import { destinationOf, ignoredIn, isOtherBranch } from './apply.ts';
import type { Reviewing } from './use-review.ts';

// What a person must have seen before a worktree is applied or archived. Each shows nothing where it does not apply.

export function NameList({ label, names }: { label: string; names: string[] }): ReactNode {
  return (
    <ul
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a long list must scroll by keyboard
      tabIndex={0}
      className="max-h-32 overflow-y-auto rounded-md bg-raised px-2.5 py-1.5 font-mono text-xs wrap-anywhere"
    >
      {[...new Set(names)].map((name) => (
        <li key={name}>
          <Revealed text={name} />
        </li>
      ))}
    </ul>
  );
}

export function OtherBranch({ worktree, reviewing }: { worktree: Worktree; reviewing: Reviewing }): ReactNode {
  return (
    isOtherBranch(worktree, reviewing) && (
      <p className="rounded-md bg-ask-wash px-2.5 py-1.5 text-ask wrap-anywhere">
        This work began on {describeBranch(worktree.baseBranch ?? null)}, but your checkout is on{' '}
        {destinationOf(reviewing)}.
      </p>
    )
  );
}

export function IgnoredFiles({ reviewing }: { reviewing: Reviewing }): ReactNode {
  const paths = ignoredIn(reviewing);
  return (
    paths.length > 0 && (
      <div className="space-y-1.5">
        <p>
          Git ignores these, so they are deleted with the worktree. Restoring it brings back the files up to 8 MB, and
          not the folders.
        </p>
        <NameList label="Ignored files" names={paths} />
      </div>
    )
  );
}
