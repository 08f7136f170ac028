import { Popover } from '@base-ui/react/popover';
import type { ReactNode, RefObject } from 'react';
import { parseCommand } from '../../shared/message.ts';
import { oneLine } from '../../shared/text.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { Revealed } from '../ui/revealed.tsx';
import { matching, type Token } from './completion.ts';
import type { Composer } from './use-composer.ts';

const MOST_FILES = 30;
/** Leaves room for the description. */
const HINT_CHARS = 24;

export interface Suggestion {
  name: string;
  description?: string;
  argumentHint?: string;
  refusal?: string;
}

export interface Suggested {
  list: Suggestion[];
  /** Why the list may be short. */
  note?: string;
  /** Whether it still answers what was typed a moment ago. */
  isBehind?: boolean;
}

export function useSuggestions({ to, commands, text }: Composer, token: Token | undefined): Suggested {
  const kind = token?.kind;
  const query = token?.query ?? '';
  const { cwd, target } = to;
  const files = useFetched(kind === 'file' && { cwd, target, query }, async (sought) =>
    sought ? { query, paths: await call('runs.findFiles', { ...sought, limit: MOST_FILES }) } : undefined,
  );
  const ofAgent = useFetched(kind === 'command' && to, async (addressee) =>
    addressee ? call('runs.commands', addressee) : undefined,
  );
  const command = kind === 'argument' ? commands.find(({ name }) => name === parseCommand(text)?.name) : undefined;
  const choices = useFetched(command?.name, async () => (command?.refusal ? undefined : command?.choices?.()));

  switch (kind) {
    case 'file': {
      const { paths = [], query: answered = files.error && query } = files.value ?? {};
      return {
        list: paths.map((name) => ({ name })),
        note: files.error ?? (files.value ? undefined : 'Listing the files…'),
        isBehind: answered !== query,
      };
    }
    case 'command': {
      const others = ofAgent.value?.filter(({ name }) => !commands.some((own) => own.name === name)) ?? [];
      const note = ofAgent.error ?? (ofAgent.value ? undefined : 'Looking for the agent’s own commands…');
      const [usable, refused] = [commands.filter((own) => !own.refusal), commands.filter((own) => own.refusal)];
      return { list: matching<Suggestion>([...usable, ...others, ...refused], query), note };
    }
    case 'argument':
      return { list: matching(choices.value ?? [], query), note: choices.error };
    default:
      return { list: [] };
  }
}

interface SuggestionListProps extends Suggested {
  id: string;
  anchor: RefObject<HTMLElement | null>;
  kind: Token['kind'];
  active: number;
  onPick(suggestion: Suggestion): void;
}

/** The focus stays in the box, which names the active option by its id. */
export function SuggestionList({ id, anchor, kind, list, note, active, onPick }: SuggestionListProps): ReactNode {
  return (
    <Popover.Root open>
      <Popover.Portal>
        <Popover.Positioner anchor={anchor} side="top" align="start" sideOffset={4} className="z-30">
          {/* Not `Popover.Popup`, which would add stops for the Tab key. */}
          <div
            role="none"
            className="w-[max(var(--anchor-width),22rem)] max-w-[92vw] rounded-lg border border-edge bg-panel p-1 shadow-xl"
            onMouseDown={(event) => event.preventDefault()}
          >
            <div
              id={id}
              role="listbox"
              aria-label={kind === 'file' ? 'Files' : 'Commands'}
              hidden={list.length === 0}
              className="max-h-56 overflow-y-auto"
            >
              {list.map((each, index) => (
                // biome-ignore lint/a11y/useKeyWithClickEvents: the box takes the keys
                <div
                  key={each.name}
                  id={`${id}-${index}`}
                  ref={index === active ? (row) => row?.scrollIntoView({ block: 'nearest' }) : undefined}
                  role="option"
                  tabIndex={-1}
                  aria-selected={index === active}
                  aria-disabled={each.refusal !== undefined}
                  title={each.refusal ?? each.description ?? each.name}
                  className="flex cursor-default items-baseline gap-2 rounded px-2 py-1 hover:bg-well aria-disabled:text-muted aria-selected:bg-raised"
                  onClick={() => onPick(each)}
                >
                  <span className="max-w-full shrink-0 font-mono text-xs wrap-anywhere">
                    <Revealed text={kind === 'command' ? `/${each.name}` : each.name} />
                    {each.argumentHint && <span className="text-muted"> {oneLine(each.argumentHint, HINT_CHARS)}</span>}
                  </span>
                  <span className="truncate text-xs text-muted">{each.refusal ?? each.description}</span>
                </div>
              ))}
            </div>
            {note && <p className="px-2 py-1 text-xs text-muted wrap-anywhere">{note}</p>}
          </div>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}
