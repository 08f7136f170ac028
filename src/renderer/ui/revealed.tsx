import type { ReactNode } from 'react';
import { codePointLabel, HIDDEN_CHARACTER } from '../../shared/text.ts';

/** Text that a person must judge: each invisible or direction-changing character is replaced by its name. */
export function Revealed({ text }: { text: string }): ReactNode {
  return text.split(HIDDEN_CHARACTER).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <mark key={index} title="A hidden character" className="rounded-sm bg-ask px-0.5 text-window">
        {codePointLabel(part)}
      </mark>
    ),
  );
}
