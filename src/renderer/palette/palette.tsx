import { Dialog } from '@base-ui/react/dialog';
import { Command } from 'cmdk';
import { Search } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { searchHistory } from '../history/store.ts';
import { useNavigation } from '../stores/navigation.ts';
import { Key } from '../ui/text.tsx';
import type { Choice } from './choice.ts';
import { AT_HAND, currentChoices } from './choices.tsx';

const HEADING =
  '**:[[cmdk-group-heading]]:px-2 **:[[cmdk-group-heading]]:pt-2 **:[[cmdk-group-heading]]:pb-1 **:[[cmdk-group-heading]]:text-xs **:[[cmdk-group-heading]]:text-muted';

function matching(choices: Choice[], query: string, inDetail: boolean): Choice[] {
  const words = query.toLowerCase().split(/\s+/);
  return choices.filter(({ label, detail = '' }) =>
    words.every((word) => `${label} ${inDetail ? detail : ''}`.toLowerCase().includes(word)),
  );
}

/**
 * Enter takes the first, so a label that begins with the words leads. Buttons come last among equals: they act at once,
 * and the words may have been meant to find a run.
 */
function ranked(all: Record<string, Choice[]>, query: string): { heading: string; choices: Choice[] }[] {
  const groups = Object.entries(all).map(([heading, choices]) => ({ heading, choices }));
  if (query === '')
    return groups.map((group) => ({ ...group, choices: group.choices.filter((each) => !each.isTuckedAway) }));
  const lag = (choice?: Choice): number => Number(!choice?.label.toLowerCase().startsWith(query.toLowerCase()));
  const place = ({ heading, choices }: (typeof groups)[number]): number =>
    2 * lag(choices[0]) + Number(heading === AT_HAND);
  return groups
    .map(({ heading, choices }) => ({
      heading,
      choices: matching(choices, query, heading !== AT_HAND).sort((a, b) => lag(a) - lag(b)),
    }))
    .sort((a, b) => place(a) - place(b));
}

function Choices({ onChoose }: { onChoose(choice: Choice): void }): ReactNode {
  const [all] = useState(currentChoices);
  const [query, setQuery] = useState('');
  const words = query.trim();
  const groups = ranked(all, words);
  if (words)
    groups.push({
      heading: 'History',
      choices: [{ label: `Search for “${words}”`, choose: () => searchHistory(words) }],
    });
  return (
    // The library's own filter is fuzzy, and would put a long title above the command that was meant.
    <Command label="Command palette" shouldFilter={false} vimBindings={false} loop>
      <div className="flex items-center gap-2 border-b px-3.5">
        <Search size={15} className="text-muted" />
        <Command.Input
          value={query}
          onValueChange={setQuery}
          placeholder="Type a command, a run’s title or its number"
          className="h-11 flex-1 outline-none placeholder:text-muted"
        />
      </div>
      <Command.List tabIndex={0} className={`max-h-[56vh] scroll-py-8 overflow-y-auto p-1.5 ${HEADING}`}>
        {groups
          .filter(({ choices }) => choices.length > 0)
          .map(({ heading, choices }) => (
            <Command.Group key={heading} heading={heading}>
              {choices.map((choice, index) => {
                const value = `${heading} ${index} ${choice.label}`;
                return (
                  <Command.Item
                    key={value}
                    value={value}
                    onSelect={() => onChoose(choice)}
                    className="flex cursor-default items-center gap-2 rounded-md px-2 py-1.5 data-[selected=true]:bg-raised"
                  >
                    {choice.mark}
                    <span className={`truncate ${choice.isDestructive ? 'text-bad' : ''}`}>{choice.label}</span>
                    <span className="min-w-[30%] flex-1 truncate text-xs text-muted">{choice.detail}</span>
                    {choice.keys && <Key>{choice.keys}</Key>}
                  </Command.Item>
                );
              })}
            </Command.Group>
          ))}
      </Command.List>
    </Command>
  );
}

export function Palette(): ReactNode {
  const open = useNavigation((state) => state.paletteOpen);
  const chosen = useRef<Choice>(undefined);
  const close = (): void => void useNavigation.setState({ paletteOpen: false });

  function choose(choice: Choice): void {
    chosen.current = choice;
    close();
  }

  // A choice may move the focus, so it waits until the dialog has given the focus back.
  function afterChange(isOpen: boolean): void {
    const choice = chosen.current;
    chosen.current = undefined;
    if (!isOpen && choice) setTimeout(() => choice.choose());
  }

  return (
    <Dialog.Root open={open} onOpenChange={close} onOpenChangeComplete={afterChange}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 z-30 bg-scrim" />
        <Dialog.Popup
          aria-label="Command palette"
          className="fixed top-[12vh] left-1/2 z-30 w-150 max-w-[92vw] -translate-x-1/2 overflow-hidden rounded-xl border border-edge bg-panel shadow-2xl outline-none"
        >
          <Choices onChoose={choose} />
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
