import { oneLine } from '../../shared/text.ts';
import { itemsBehind } from '../ui/menu.tsx';
import type { Choice } from './choice.ts';

const CARD = 'article[id^="approval-"], article[data-wide]';
/** Commands and rows that the palette has anyway, other panes, and answers to a request that is not at hand. */
const ELSEWHERE = `nav, #root > * > :is(header, footer), [role="listbox"], [data-pane]:not([data-selected]), [data-answers], ${CARD}`;
/** Not every `button`: a row or a line number is one too. */
const CONTROL = `[data-action], [data-fold], [data-link], [role="switch"], [role="tab"], summary, select,
  input:is([type="checkbox"], [type="radio"]:not(:checked)):not([aria-hidden="true"])`;
const TRANSCRIPT = '[role="log"]';

function isUsable(button: HTMLElement): boolean {
  return !button.matches(':disabled, [aria-disabled="true"], [aria-selected="true"]') && button.checkVisibility();
}

function nameOf(control: HTMLElement): string {
  const label =
    control instanceof HTMLInputElement || control instanceof HTMLSelectElement ? control.labels?.[0] : null;
  // biome-ignore lint/performance/useDomNodeTextContent: it keeps the parts of a row apart, and leaves out hidden ones
  return oneLine(control.ariaLabel ?? (label ?? control).innerText, 120);
}

/** What a click would do. */
function labelOf(control: HTMLElement, name: string): string {
  if (control.matches('[role="switch"], [type="checkbox"]')) {
    return `Turn ${control.matches(':checked, [aria-checked="true"]') ? 'off' : 'on'}: ${name}`;
  }
  if (control.matches('summary, [data-fold]')) {
    return `${control.matches('[open] > *, [aria-expanded="true"]') ? 'Fold' : 'Unfold'}: ${name}`;
  }
  if (control.matches('[type="radio"]')) return `Choose: ${name}`;
  return control.matches('[data-link]') ? `Open: ${name}` : name;
}

function choicesOfSelect(select: HTMLSelectElement, name: string): Choice[] {
  const options = [...select.options].filter(({ selected, disabled }) => !selected && !disabled);
  const picks = options.map(({ text, value }) => ({
    label: `${name}: ${text}`,
    isTuckedAway: true,
    choose(): void {
      select.value = value;
      select.dispatchEvent(new Event('change', { bubbles: true }));
    },
  }));
  return [{ label: `${name}…`, choose: () => select.focus() }, ...picks];
}

function ownChoices(control: HTMLElement, name: string): Choice[] {
  if (control instanceof HTMLSelectElement) return choicesOfSelect(control, name);
  const items = itemsBehind(control);
  if (items) {
    return items.map(({ label, hint, isDestructive, onSelect }) => ({
      label,
      keys: hint,
      isDestructive,
      choose: onSelect,
    }));
  }
  const { keys, destructive, fold, link } = control.dataset;
  function choose(): void {
    control.focus();
    control.click();
  }
  const isTuckedAway = Boolean(fold ?? link);
  return [{ label: labelOf(control, name), keys, isDestructive: Boolean(destructive), isTuckedAway, choose }];
}

function choicesOf(control: HTMLElement): (Choice & { control: HTMLElement })[] {
  const name = nameOf(control);
  const around = control.parentElement?.closest('[aria-label]')?.ariaLabel ?? undefined;
  return ownChoices(control, name).map((choice) => ({
    ...choice,
    control,
    detail: around === name ? undefined : around,
    // Something else may have taken its place while the palette was open.
    choose: () => void (control.isConnected && choice.choose()),
  }));
}

/**
 * Every control and menu item that is at hand: of the dialog or card that has the focus, or else of the screen and its
 * selected pane. They are read from the page, so that no action can be missing from the palette.
 */
export function controlChoices(): Choice[] {
  const held = document.activeElement?.closest(`${CARD}, [role="dialog"]`);
  const controls = [...(held ?? document.getElementById('root') ?? document).querySelectorAll<HTMLElement>(CONTROL)];
  const choices = controls
    .filter((control) => isUsable(control) && (held || !control.closest(ELSEWHERE)))
    .flatMap(choicesOf);
  return [...Map.groupBy(choices, ({ label, detail }) => `${label} ${detail}`).values()].flatMap((alike) => {
    const last = alike.at(-1);
    if (last && alike.length > 1 && last.control.closest(TRANSCRIPT)) return { ...last, detail: 'The last one here' };
    // A pane has some actions both as a button and in its menu. Alike buttons elsewhere could not be told apart here.
    return alike.length === 1 || last?.label === 'Close' ? alike.slice(0, 1) : [];
  });
}
