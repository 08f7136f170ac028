export function focusPrompt(): void {
  document.querySelector<HTMLElement>('[role="dialog"] textarea[data-first-field]')?.focus();
}
