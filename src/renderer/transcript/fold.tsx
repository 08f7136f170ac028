import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

export interface Folding {
  open: boolean;
  onToggle(): void;
}

/** A line that opens to show more. With no children it is only the line. */
export function Fold({
  line,
  open,
  onToggle,
  children,
}: Folding & { line: ReactNode; children: ReactNode }): ReactNode {
  const look = 'flex w-full items-start gap-2 rounded-md px-1.5 py-0.5 text-left';
  if (!children) return <div className={`${look} pr-7`}>{line}</div>;
  return (
    <>
      <button type="button" data-fold aria-expanded={open} className={`${look} hover:bg-raised`} onClick={onToggle}>
        {line}
        <ChevronRight size={14} className={`ml-auto h-lh shrink-0 text-muted ${open ? 'rotate-90' : ''}`} />
      </button>
      {open && <div className="space-y-1.5 pt-1 pr-1.5 pb-2 pl-7">{children}</div>}
    </>
  );
}
