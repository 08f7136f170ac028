import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useForm } from '../stores/new-agent-form.ts';

/** `summary` says what the folded fields come to, so that nothing starts on terms that were out of sight. */
export function OptionsFold({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  const isOpen = useForm((form) => form.showsOptions);
  return (
    <div className="rounded-lg border">
      <button
        type="button"
        aria-expanded={isOpen}
        className="flex w-full gap-1.5 rounded-lg px-2 py-1.5 text-left hover:bg-raised/50"
        onClick={() => useForm.setState({ showsOptions: !isOpen })}
      >
        <ChevronRight size={14} className={`mt-0.5 shrink-0 text-muted ${isOpen ? 'rotate-90' : ''}`} />
        <span className="mr-1 font-medium">Options</span>
        <span className="min-w-0 text-muted wrap-anywhere">{summary}</span>
      </button>
      {isOpen && <div className="space-y-3 border-t p-3">{children}</div>}
    </div>
  );
}
