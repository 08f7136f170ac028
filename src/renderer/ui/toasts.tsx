import { Toast } from '@base-ui/react/toast';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { messageOf } from '../../shared/failure.ts';
import { Button, IconButton } from './button.tsx';
import { Mark } from './mark.tsx';
import { showingProgress } from './work.ts';

const manager = Toast.createToastManager();

export function announce(title: string): void {
  manager.add({ title });
}

export function announceWithUndo(title: string, undo: () => Promise<unknown>): void {
  function onClick(): void {
    manager.close(id);
    attempt(undo());
  }
  const id = manager.add({ title, timeout: 8000, actionProps: { children: 'Undo', onClick } });
}

export function complain(title: string): void {
  manager.add({ title, type: 'error', timeout: 15_000 });
}

/** For work that a click starts and nothing awaits: a failure is shown, never dropped. */
export function attempt(work: Promise<unknown>): void {
  showingProgress(work).catch((error: unknown) => complain(messageOf(error)));
}

function ToastList(): ReactNode {
  return Toast.useToastManager().toasts.map((toast) => (
    <Toast.Root
      key={toast.id}
      toast={toast}
      className="pointer-events-auto flex w-fit gap-2 rounded-lg border border-edge bg-panel p-3 shadow-xl data-limited:hidden"
    >
      <Mark state={toast.type === 'error' ? 'failed' : 'succeeded'} />
      <Toast.Title className="min-w-0 flex-1 wrap-anywhere" />
      <Toast.Action render={<Button look="quiet" />} />
      <Toast.Close render={<IconButton icon={X} label="Dismiss" />} />
    </Toast.Root>
  ));
}

export function Toasts(): ReactNode {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Viewport className="pointer-events-none fixed bottom-9 left-3 z-40 w-96 max-w-[calc(100vw-1.5rem)] space-y-2">
        <ToastList />
      </Toast.Viewport>
    </Toast.Provider>
  );
}
