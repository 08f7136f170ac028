import type { ReactNode } from 'react';
import { usePendingChange } from '../stores/settings.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { Risk } from '../ui/text.tsx';

/** On every screen, since leaving Settings saves what was typed there. */
export function ConfirmChange(): ReactNode {
  const { pending } = usePendingChange();
  if (!pending) return null;
  const { question, effect, risk, action, isDestructive, answer } = pending;
  return (
    <Dialog title={question} open onClose={() => answer(false)}>
      <div className="space-y-3">
        <p className="wrap-anywhere">
          <Revealed text={effect} />
        </p>
        {risk && <Risk>{risk}</Risk>}
        <div className="flex justify-end gap-2 border-t pt-3">
          <Button data-first-field onClick={() => answer(false)}>
            Cancel
          </Button>
          <Button look={isDestructive ? 'danger' : 'primary'} onClick={() => answer(true)}>
            {action}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
