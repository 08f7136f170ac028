import { TriangleAlert } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

export function SectionHeading({ className = '', ...props }: ComponentProps<'h2'>): ReactNode {
  return <h2 className={`truncate px-1.5 pb-1 text-xs font-medium text-muted ${className}`} {...props} />;
}

export function ErrorText({ children }: { children: ReactNode }): ReactNode {
  return (
    <p role="alert" className="rounded-md bg-bad-wash px-2.5 py-1.5 whitespace-pre-wrap text-bad wrap-anywhere">
      {children}
    </p>
  );
}

export function Key({ children }: { children: string }): ReactNode {
  return <kbd className="rounded border border-edge px-1 font-sans text-xs text-muted">{children}</kbd>;
}

export function Risk({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="flex gap-1.5 text-xs text-ask">
      <TriangleAlert size={12} className="mt-0.5 shrink-0" />
      <span className="min-w-0 wrap-anywhere">{children}</span>
    </p>
  );
}
