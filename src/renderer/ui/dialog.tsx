import { Dialog as Base } from '@base-ui/react/dialog';
import { X } from 'lucide-react';
import type { ReactNode, RefObject } from 'react';
import { IconButton } from './button.tsx';

interface DialogProps {
  title: string;
  open: boolean;
  onClose(): void;
  initialFocus?: RefObject<HTMLElement | null>;
  children: ReactNode;
}

export function Dialog({ title, open, onClose, initialFocus, children }: DialogProps): ReactNode {
  return (
    <Base.Root open={open} onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 z-20 bg-scrim" />
        <Base.Popup
          initialFocus={initialFocus}
          className="fixed top-[7vh] left-1/2 z-20 max-h-[86vh] w-160 max-w-[92vw] -translate-x-1/2 overflow-y-auto rounded-xl border border-edge bg-panel p-5 shadow-2xl outline-none"
        >
          <div className="mb-4 flex items-center justify-between">
            <Base.Title className="text-base font-semibold">{title}</Base.Title>
            <Base.Close render={<IconButton icon={X} label="Close" />} />
          </div>
          {children}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
