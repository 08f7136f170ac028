import { type ReactNode, useState } from 'react';
import type { RuleImport } from '../../shared/rule.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';
import { ImportDialog } from './import-dialog.tsx';
import { useRules } from './store.ts';

export function ImportButton(): ReactNode {
  const [entries, setEntries] = useState<RuleImport[]>();
  return (
    <>
      <Button onClick={() => attempt(call('rules.importable').then(setEntries))}>Import…</Button>
      {entries && <ImportDialog entries={entries} onClose={() => setEntries(undefined)} />}
    </>
  );
}

/** For someone who has allowed things in the CLIs, and nothing yet in Belay. */
export function ImportOffer(): ReactNode {
  const hasNoRules = useRules(({ list }) => list?.rules.length === 0);
  const { value: importable = [] } = useFetched(null, () => call('rules.importable'));
  const count = importable.filter(({ draft }) => draft).length;
  if (!hasNoRules || count === 0) return null;
  return (
    <section aria-label="Import rules" className="flex items-center gap-4 rounded-lg border bg-panel px-3.5 py-2.5">
      <p className="flex-1">
        Your CLIs have {count} {count === 1 ? 'rule' : 'rules'} that Belay can use, so that you are not asked again.
      </p>
      <ImportButton />
    </section>
  );
}
