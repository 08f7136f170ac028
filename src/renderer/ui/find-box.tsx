import { ChevronDown, ChevronUp, X } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { IconButton } from './button.tsx';

interface FindBoxProps {
  label: string;
  text: string;
  /** The match that is shown, from 0; negative for none. */
  place: number;
  count: number;
  onChange(text: string): void;
  onMove(by: 1 | -1): void;
  onClose(): void;
}

export function FindBox({ label, text, place, count, onChange, onMove, onClose }: FindBoxProps): ReactNode {
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter') onMove(event.shiftKey ? -1 : 1);
    if (event.key === 'Escape') onClose();
  }
  return (
    <div className="flex items-center gap-1 border-b px-2 py-1">
      <input
        // biome-ignore lint/a11y/noAutofocus: it appears only when the person asks to search
        autoFocus
        type="search"
        aria-label={label}
        placeholder={label}
        className="field py-0.5"
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => onChange(target.value)}
      />
      <output className="shrink-0 px-1 text-xs text-muted">
        {text && (place < 0 ? `${count} found` : `${place + 1} of ${count}`)}
      </output>
      <IconButton icon={ChevronUp} label="Previous match" onClick={() => onMove(-1)} />
      <IconButton icon={ChevronDown} label="Next match" onClick={() => onMove(1)} />
      <IconButton icon={X} label="Close search" onClick={onClose} />
    </div>
  );
}
