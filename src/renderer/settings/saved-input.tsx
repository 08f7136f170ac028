import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { attempt } from '../ui/toasts.tsx';
import type { Action } from '../ui/use-action.ts';

interface SavedInputProps extends ComponentProps<'input'> {
  value: string;
  action: Action;
  save(text: string): Promise<void>;
}

/** Saves on Enter and on leaving, never half a number. It follows the file, except while it holds unsaved text. */
export function SavedInput({ value, action, save, ...input }: SavedInputProps): ReactNode {
  const [typed, setTyped] = useState<string>();

  function commit(): void {
    if (typed === undefined) return;
    action.run(async () => {
      await save(typed.trim());
      setTyped((now) => (now === typed ? undefined : now));
    });
  }

  function revert(): void {
    setTyped(undefined);
    action.clear();
  }

  // A shortcut can change the screen with no blur.
  const onGone = useEffectEvent(() => {
    if (typed !== undefined && !action.busy) attempt(save(typed.trim()));
  });
  useEffect(() => () => onGone(), []);

  return (
    <input
      {...input}
      spellCheck={false}
      aria-invalid={typed !== undefined && action.error !== undefined}
      value={typed ?? value}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => {
        if (key === 'Enter') commit();
        if (key === 'Escape') revert();
      }}
    />
  );
}
