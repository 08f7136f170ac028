import { ChevronLeft, type LucideIcon, WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { goBack } from './route.ts';
import { useIsCurrent } from './store.ts';

interface HeaderProps {
  title: string;
  detail?: ReactNode;
  back?: boolean;
  children?: ReactNode;
}

/** The notice of a lost connection is in the header, so that no card moves when it comes and goes. */
export function Header({ title, detail, back, children }: HeaderProps): ReactNode {
  const isCurrent = useIsCurrent();
  return (
    <header className="box-content flex h-14 shrink-0 items-center gap-1 border-b bg-panel px-2 pt-[env(safe-area-inset-top)]">
      {back && (
        <Button look="quiet" aria-label="Back" onClick={goBack}>
          <ChevronLeft size={24} />
        </Button>
      )}
      <div className={`min-w-0 flex-1 ${back ? '' : 'pl-2'}`}>
        <h1 className={`truncate font-semibold ${back ? '' : 'text-lg/6'}`}>{title}</h1>
        <p
          role="status"
          className={`flex items-center gap-1.5 text-xs ${isCurrent ? 'text-muted' : 'after-a-moment text-ask'}`}
        >
          {!isCurrent && <WifiOff size={13} className="shrink-0" />}
          <span className="truncate">{isCurrent ? detail : 'Reaching your computer…'}</span>
        </p>
      </div>
      {children}
    </header>
  );
}

export function Page({ children }: { children: ReactNode }): ReactNode {
  return <main className="relative min-h-0 flex-1 space-y-4 overflow-y-auto overscroll-contain p-3">{children}</main>;
}

export function Empty({ icon: Icon, children }: { icon?: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <p className="flex flex-col items-center gap-3 px-6 py-14 text-center text-muted">
      {Icon && <Icon size={36} strokeWidth={1.25} />}
      {children}
    </p>
  );
}
