import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button.tsx';
import { RuleDialog } from './rule-dialog.tsx';
import { RuleList } from './rule-list.tsx';
import { StarterSet } from './starter-set.tsx';
import { isStarter, useRules } from './store.ts';
import { TryOut } from './try-out.tsx';

export function RulesPage(): ReactNode {
  const list = useRules((state) => state.list);
  const [adding, setAdding] = useState(false);
  if (!list) return null;
  const own = list.rules.filter((rule) => !isStarter(rule));
  return (
    <div className="space-y-2 px-1.5">
      <div className="flex items-center gap-4">
        <p className="flex-1 text-xs text-muted">Rules answer for you, with every provider. Deny beats allow.</p>
        <Button onClick={() => setAdding(true)}>
          <Plus size={14} /> Add a rule
        </Button>
      </div>
      <StarterSet detailed />
      {own.length > 0 ? (
        <div className="rounded-lg border bg-panel">
          <RuleList label="Your rules" rules={own} />
        </div>
      ) : (
        <p className="rounded-lg border border-dashed border-edge px-4 py-5 text-center text-muted">
          You have no rules of your own. Add one here, or with “Always allow…” on a card.
        </p>
      )}
      <TryOut />
      {adding && <RuleDialog onClose={() => setAdding(false)} />}
    </div>
  );
}
