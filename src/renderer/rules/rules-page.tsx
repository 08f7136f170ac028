import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button.tsx';
import { ImportButton } from './import-button.tsx';
import { RuleDialog } from './rule-dialog.tsx';
import { RuleList } from './rule-list.tsx';
import { useRules } from './store.ts';
import { TryOut } from './try-out.tsx';

export function RulesPage(): ReactNode {
  const list = useRules((state) => state.list);
  const [adding, setAdding] = useState(false);
  if (!list) return null;
  return (
    <div className="space-y-2 px-1.5">
      <div className="flex items-center gap-2">
        <p className="flex-1 text-xs text-muted">Rules answer for you, with every provider. Deny beats allow.</p>
        <ImportButton />
        <Button onClick={() => setAdding(true)}>
          <Plus size={14} /> Add a rule
        </Button>
      </div>
      {list.rules.length > 0 ? (
        <div className="rounded-lg border bg-panel">
          <RuleList label="Your rules" rules={list.rules} />
        </div>
      ) : (
        <p className="rounded-lg border border-dashed border-edge px-4 py-5 text-center text-muted">
          You have no rules. Add one here, or with “Always allow” on a card.
        </p>
      )}
      <TryOut />
      {adding && <RuleDialog onClose={() => setAdding(false)} />}
    </div>
  );
}
