import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { attempt } from '../ui/toasts.tsx';
import type { Action } from '../ui/use-action.ts';

interface SavedInputProps extends ComponentProps<'input'> {
  value: string;
  action: Action;
  save(text: string): Promise<unknown>;
}

/** Saves on Enter and on leaving, never half a number. It follows the file, except while it holds unsaved text. */
export function SavedInput({ value, action, save, ...input }: SavedInputProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const saving = useRef<string>(undefined);

  function commit(): void {
    // A question about the change takes the focus, which must not ask it again.
    if (typed === undefined || typed === saving.current) return;
    saving.current = typed;
    action.run(async () => {
      await save(typed.trim()).finally(() => {
        saving.current = undefined;
      });
      setTyped((now) => (now === typed ? undefined : now));
    });
  }

  function revert(): void {
    setTyped(undefined);
    action.clear();
  }

  // A shortcut can change the screen with no blur.
  const onGone = useEffectEvent(() => {
    if (typed !== undefined && typed !== saving.current) attempt(save(typed.trim()));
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
