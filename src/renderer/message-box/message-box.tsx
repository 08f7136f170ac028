import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { removeAttachments } from '../stores/message-drafts.ts';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { AttachButton, Attached, pastedFiles, useDrop } from './attachments.tsx';
import { complete, tokenAt } from './completion.ts';
import { type Recall, useRecall } from './recall.ts';
import { type Suggestion, SuggestionList, useSuggestions } from './suggestions.tsx';
import type { Composer } from './use-composer.ts';

interface MessageBoxProps extends ComponentProps<'textarea'> {
  composer: Composer;
  recall?: Recall;
  /** The rest of the row under the text. */
  children?: ReactNode;
}

/** The latest edit, and where the person is in its suggestions. */
interface Typing {
  text: string;
  caret: number;
  active: number;
  /** Set when Tab or Enter came before the list had caught up with the typing. */
  wantsFirst?: boolean;
}

/** Why the draft was not sent or a file not attached. `onSend` is what the box's own button does. */
export function BoxProblem({ composer, onSend }: { composer: Composer; onSend(): void }): ReactNode {
  const { problem } = composer;
  function sendAsText(): void {
    composer.allowAsText();
    onSend();
  }
  if (!problem) return null;
  return (
    <ErrorText>
      {problem.text}{' '}
      {problem.isUnknownCommand && (
        <Button className="py-0! text-xs text-ink" onClick={sendAsText}>
          Send as text
        </Button>
      )}
    </ErrorText>
  );
}

/** Where every message is written. `onKeyDown` gets the keys that completion and recall have no use for. */
export function MessageBox(props: MessageBoxProps): ReactNode {
  const { composer, recall, children, className = '', onKeyDown, ...textarea } = props;
  const { key, text, attachments, attach, commands } = composer;
  const frame = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  // Suggestions follow typing only, so that a recalled or restored draft leaves the arrow keys and Enter alone.
  const [typed, setTyped] = useState<Typing>();
  const [picked, setPicked] = useState<{ caret: number }>();
  const token = typed?.text === text ? tokenAt(text, typed.caret) : undefined;
  const { list, note, isBehind } = useSuggestions(composer, token);
  const active = Math.min(typed?.active ?? 0, list.length - 1);
  const isOpen = token !== undefined && (list.length > 0 || note !== undefined);
  const stepThrough = useRecall(key, recall);
  const isDragOver = useDrop(frame, take);

  function take(files: File[]): void {
    attach(files);
    field.current?.focus();
  }

  function type(next: string, caret: number): void {
    composer.write(next);
    setTyped({ text: next, caret, active: 0 });
  }

  function pick({ name }: Suggestion): void {
    if (!token) return;
    const next = complete(text, token, name);
    type(next.text, next.caret);
    setPicked(next);
    if (token.kind === 'argument') setTyped(undefined);
  }

  useLayoutEffect(() => {
    if (picked) field.current?.setSelectionRange(picked.caret, picked.caret);
  }, [picked]);

  const pickFirst = useEffectEvent(() => (list[0] ? pick(list[0]) : setTyped(undefined)));
  useEffect(() => {
    if (typed?.wantsFirst && !isBehind) pickFirst();
  }, [typed, isBehind]);

  /** Returns whether the list took the key. */
  function steerList({ key: pressed }: KeyboardEvent): boolean {
    const suggestion = list[active];
    if (!isOpen || !typed) return false;
    if (pressed === 'Escape') setTyped(undefined);
    else if (isBehind && (pressed === 'Tab' || (pressed === 'Enter' && suggestion)))
      setTyped({ ...typed, wantsFirst: true });
    else if (!suggestion) return false;
    else if (pressed === 'ArrowUp' || pressed === 'ArrowDown')
      setTyped({ ...typed, active: (active + (pressed === 'ArrowUp' ? list.length - 1 : 1)) % list.length });
    else if (pressed === 'Tab') pick(suggestion);
    else if (pressed === 'Enter') {
      const hasChoices = token.kind === 'command' && commands.some((each) => each.name === token.query && each.choices);
      // What is already typed in full needs no second Enter.
      if (suggestion.name === token.query && !hasChoices) return false;
      pick(suggestion);
    } else return false;
    return true;
  }

  /** Returns whether it took the key. Within a message of several lines the arrows first move the caret. */
  function steerRecall({
    key: pressed,
    currentTarget: { selectionStart },
  }: KeyboardEvent<HTMLTextAreaElement>): boolean {
    const isUp = pressed === 'ArrowUp' && !text.slice(0, selectionStart).includes('\n');
    const isDown = pressed === 'ArrowDown' && !text.slice(selectionStart).includes('\n');
    const stepping = isUp || isDown ? stepThrough(isUp ? 1 : -1) : undefined;
    if (stepping) attempt(stepping);
    return stepping !== undefined;
  }

  function handleKey(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.nativeEvent.isComposing) return;
    const isPlain = !event.shiftKey && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (isPlain && (steerList(event) || steerRecall(event))) {
      event.preventDefault();
      // Escape must not close the dialog around the box too.
      event.stopPropagation();
    } else {
      if (/^(Enter|Arrow|Home|End)/.test(event.key)) setTyped(undefined);
      onKeyDown?.(event);
    }
  }

  return (
    <div>
      <div
        ref={frame}
        className={`@container rounded-md border border-edge outline-busy -outline-offset-1 has-[textarea:focus-visible]:outline-2 ${isDragOver ? 'bg-raised outline-2 outline-dashed' : 'bg-panel'}`}
      >
        <Attached
          list={attachments}
          onRemove={(attachment) => {
            removeAttachments(key, [attachment]);
            field.current?.focus();
          }}
        />
        <textarea
          {...textarea}
          ref={field}
          aria-autocomplete="list"
          aria-controls={isOpen ? listId : undefined}
          aria-activedescendant={isOpen && active >= 0 ? `${listId}-${active}` : undefined}
          className={`block field-sizing-content w-full resize-none px-2.5 pt-1.5 outline-none placeholder:truncate placeholder:text-muted ${className}`}
          value={text}
          onChange={({ target }) => type(target.value, target.selectionStart)}
          onKeyDown={handleKey}
          onBlur={() => setTyped(undefined)}
          onPointerDown={() => setTyped(undefined)}
          onPaste={(event) => {
            const files = pastedFiles(event.clipboardData);
            if (files.length === 0) return;
            event.preventDefault();
            attach(files);
          }}
        />
        <div className="flex flex-wrap items-center gap-0.5 px-1 pb-0.5 text-xs">
          <AttachButton onPick={take} />
          {children}
        </div>
      </div>
      {isOpen && (
        <SuggestionList id={listId} anchor={frame} kind={token.kind} {...{ list, note, active }} onPick={pick} />
      )}
    </div>
  );
}
