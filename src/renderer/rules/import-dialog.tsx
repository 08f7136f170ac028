import type { ReactNode } from 'react';
import { describeRule, type RuleImport } from '../../shared/rule.ts';
import { call } from '../host/connection.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Revealed } from '../ui/revealed.tsx';

function Entries({ heading, entries }: { heading: string; entries: RuleImport[] }): ReactNode {
  if (entries.length === 0) return null;
  return (
    <section aria-label={heading}>
      <h3 className="mb-1 font-medium">
        {heading} <span className="font-normal text-muted">· {entries.length}</span>
      </h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <ul tabIndex={0} className="max-h-48 divide-y overflow-y-auto rounded-lg border">
        {entries.map(({ cli, text, draft, skipped }, index) => (
          <li key={index} className="px-2.5 py-1.5 wrap-anywhere">
            <code className="text-[12px]">
              <Revealed text={text} />
            </code>
            <p className="text-xs text-muted">
              {cli} · <Revealed text={draft ? describeRule(draft) : (skipped ?? '')} />
            </p>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function ImportDialog({ entries, onClose }: { entries: RuleImport[]; onClose(): void }): ReactNode {
  const drafts = entries.flatMap(({ draft }) => draft ?? []);
  return (
    <FormDialog
      title="Import your CLIs’ rules"
      submitLabel={drafts.length === 0 ? 'Done' : `Import ${drafts.length}`}
      onSubmit={() => call('rules.addAll', { drafts })}
      onClose={onClose}
    >
      <p className="text-muted">
        {entries.length === 0
          ? 'Your own Claude Code and Codex settings hold no rules. A project’s are never imported.'
          : 'From your own settings, never a project’s. They will hold for every provider, and none lets a command leave a sandbox.'}
      </p>
      <Entries heading="Carried over" entries={entries.filter(({ draft }) => draft)} />
      <Entries heading="Not carried over" entries={entries.filter(({ draft }) => !draft)} />
    </FormDialog>
  );
}
