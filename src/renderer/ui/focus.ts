/** A toast has the role of a dialog too. */
const MODAL = '[role="dialog"]:not([aria-modal="false"])';
/** Never a control or a card, where the next key would act on something that the person did not choose. */
const REGIONS = 'section, aside, nav, main, [role="dialog"]';
/** After this the person has gone on to something else. */
const PATIENCE_MS = 5000;

let moves = 0;
let cancelMove = (): void => {};

/** Grows with each `claimFocus`. A dialog does not give the focus back if it has grown meanwhile. */
export function countFocusMoves(): number {
  return moves;
}

/** Says that the focus is about to be moved on purpose, which overrides any earlier move. */
export function claimFocus(): void {
  cancelMove();
  moves++;
}

/** Focuses an element as soon as it is there and no dialog covers it, unless the person clicks elsewhere first. */
export function moveFocus(selector: string): void {
  claimFocus();
  const changes = new MutationObserver(tryToFocus);
  const timer = setTimeout(cancel, PATIENCE_MS);
  function cancel(): void {
    changes.disconnect();
    clearTimeout(timer);
    removeEventListener('pointerdown', cancel, true);
  }
  function tryToFocus(): void {
    const target = document.querySelector(MODAL) ? null : document.querySelector<HTMLElement>(selector);
    target?.focus();
    if (target === document.activeElement) cancel();
  }
  cancelMove = cancel;
  addEventListener('pointerdown', cancel, true);
  changes.observe(document.body, { childList: true, subtree: true });
  tryToFocus();
}

function regionsAround(element: Element): HTMLElement[] {
  const region = element.parentElement?.closest<HTMLElement>(REGIONS);
  return region ? [region, ...regionsAround(region)] : [];
}

function focusRegion(region: HTMLElement): void {
  // Only for now: a region that can always take the focus would take it at every click.
  if (!region.hasAttribute('tabindex')) {
    region.tabIndex = -1;
    region.addEventListener('blur', () => region.removeAttribute('tabindex'), { once: true });
  }
  region.focus({ preventScroll: true });
}

/** When what has the focus goes or is disabled, gives it to the nearest region that is left, so that Tab goes on from there. */
export function keepFocus(): void {
  let held: { element: Element; regions: HTMLElement[] } | undefined;
  function isLost(): boolean {
    if (!held || (held.element.isConnected && !held.element.matches(':disabled'))) return false;
    return document.activeElement === document.body || document.activeElement === held.element;
  }
  function recover(): void {
    const region = held?.regions.find(({ isConnected }) => isConnected) ?? document.querySelector('main');
    // Focusing changes what is observed, which must not happen within the callback.
    if (region && isLost()) setTimeout(() => isLost() && focusRegion(region));
  }
  // An element that is removed gets no event, but its size changes.
  const sizes = new ResizeObserver(recover);
  const states = new MutationObserver(recover);
  addEventListener('focusin', ({ target }) => {
    if (!(target instanceof Element)) return;
    held = { element: target, regions: regionsAround(target) };
    sizes.disconnect();
    for (const element of [target, ...held.regions]) sizes.observe(element);
    states.disconnect();
    states.observe(target, { attributeFilter: ['disabled'] });
  });
}
