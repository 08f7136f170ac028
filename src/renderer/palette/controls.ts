import { itemsBehind } from '../ui/menu.tsx';
import type { Choice } from './choice.ts';

const CARD = 'article[id^="approval-"], article[data-wide]';
/** Commands and rows that the palette has anyway, other panes, and answers to a request that is not at hand. */
const ELSEWHERE = `nav, #root > * > :is(header, footer), [role="log"], [role="listbox"], [data-pane]:not([data-selected]), [data-answers], ${CARD}`;
/** Not every `button`: a row or a line number is one too. */
const CONTROL = '[data-action], [role="switch"], [role="tab"]';

function isUsable(button: HTMLElement): boolean {
  return !button.matches(':disabled, [aria-disabled="true"], [aria-selected="true"]') && button.checkVisibility();
}

function choicesOf(button: HTMLElement): Choice[] {
  const detail = button.parentElement?.closest('[aria-label]')?.ariaLabel ?? undefined;
  const items = itemsBehind(button);
  // Something else may have taken its place while the palette was open.
  const ifStillThere = (act: () => void) => (): void => void (button.isConnected && act());
  if (items) {
    return items.map(({ label, hint, isDestructive, onSelect }) => {
      return { label, detail, keys: hint, isDestructive, choose: ifStillThere(onSelect) };
    });
  }
  const name = (button.ariaLabel ?? button.textContent).trim();
  const label = button.role === 'switch' ? `Turn ${button.ariaChecked === 'true' ? 'off' : 'on'}: ${name}` : name;
  const { keys, destructive } = button.dataset;
  const choose = ifStillThere(() => {
    button.focus();
    button.click();
  });
  return [{ label, detail: detail === name ? undefined : detail, keys, isDestructive: Boolean(destructive), choose }];
}

/**
 * Every button and menu item that is at hand: of the dialog or card that has the focus, or else of the screen and its
 * selected pane. They are read from the page, so that no action can be missing from the palette.
 */
export function controlChoices(): Choice[] {
  const held = document.activeElement?.closest(`${CARD}, [role="dialog"]`);
  const buttons = [...(held ?? document.getElementById('root') ?? document).querySelectorAll<HTMLElement>(CONTROL)];
  const choices = buttons
    .filter((button) => isUsable(button) && (held || !button.closest(ELSEWHERE)))
    .flatMap(choicesOf);
  // A pane has some actions both as a button and in its menu. Alike buttons elsewhere could not be told apart here.
  return [...Map.groupBy(choices, ({ label, detail }) => `${label} ${detail}`).values()].flatMap((alike) =>
    alike.length === 1 || alike[0]?.label === 'Close' ? alike.slice(0, 1) : [],
  );
}
