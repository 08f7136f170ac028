import { Dialog as Base } from '@base-ui/react/dialog';
import { X } from 'lucide-react';
import { type KeyboardEventHandler, type ReactNode, useEffect, useRef } from 'react';
import { IconButton } from './button.tsx';
import { countFocusMoves } from './focus.ts';

const TEXT_FIELD = 'textarea:enabled, input:enabled:not([type=checkbox], [type=radio])';

interface DialogProps {
  title: string;
  open: boolean;
  onClose(): void;
  /** For reading something long. */
  wide?: boolean;
  /** Also hears keys while the dialog itself has the focus, as it does once the focused control has gone. */
  onKeyDown?: KeyboardEventHandler<HTMLElement>;
  children: ReactNode;
}

/** The focus starts on the element marked `data-first-field`, or else in the first text field. */
export function Dialog({ title, open, onClose, wide, onKeyDown, children }: DialogProps): ReactNode {
  const popup = useRef<HTMLDivElement>(null);
  const movesAtOpening = useRef(0);
  useEffect(() => {
    if (open) movesAtOpening.current = countFocusMoves();
  }, [open]);
  // Left to itself the focus would start on Close, where Enter shuts the dialog.
  const firstField = (): HTMLElement | true =>
    popup.current?.querySelector<HTMLElement>('[data-first-field]') ??
    popup.current?.querySelector<HTMLElement>(TEXT_FIELD) ??
    true;
  return (
    <Base.Root open={open} onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 z-20 bg-scrim" />
        <Base.Popup
          ref={popup}
          onKeyDown={onKeyDown}
          initialFocus={firstField}
          finalFocus={() => countFocusMoves() === movesAtOpening.current}
          className={`fixed top-[7vh] left-1/2 z-20 max-h-[86vh] ${wide ? 'w-260' : 'w-160'} max-w-[92vw] -translate-x-1/2 overflow-y-auto rounded-xl border border-edge bg-panel p-5 shadow-2xl outline-none`}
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
