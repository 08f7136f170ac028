import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface IntroductionProps {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}

/** What a screen says while it has nothing to show. It centres itself in a flex container. */
export function Introduction({ icon: Icon, title, children }: IntroductionProps): ReactNode {
  return (
    <div className="m-auto max-w-100 space-y-2 p-4 text-center text-muted">
      <Icon size={28} strokeWidth={1.5} className="mx-auto" />
      <h2 className="text-base font-semibold text-ink">{title}</h2>
      {children}
    </div>
  );
}
