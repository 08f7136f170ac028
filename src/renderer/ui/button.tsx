import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const LOOKS = {
  primary: 'border border-ink bg-ink px-2.5 py-1 font-medium text-window hover:opacity-85',
  plain: 'border border-edge bg-raised px-2.5 py-1 font-medium hover:border-muted',
  danger: 'border border-bad bg-bad px-2.5 py-1 font-medium text-window hover:opacity-85',
  quiet: 'px-1.5 py-0.5 text-muted hover:bg-raised hover:text-ink',
  icon: 'size-6 text-muted hover:bg-raised hover:text-ink aria-pressed:text-busy',
};

export interface ButtonProps extends ComponentProps<'button'> {
  /** `danger` is for the button that confirms a loss. */
  look?: keyof typeof LOOKS;
  /** Whether it deletes or ends something, or leads to a dialog that does. */
  isDestructive?: boolean;
  /** Its work is going on. It keeps the focus, which `disabled` would throw off. */
  busy?: boolean;
  /** Its shortcut, as it is shown. */
  keys?: string;
}

const BASE =
  'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md whitespace-nowrap outline-offset-1 not-aria-busy:disabled:opacity-50 not-aria-busy:aria-disabled:opacity-50';

export function Button({
  look = 'plain',
  isDestructive,
  busy,
  keys,
  title,
  className = '',
  ...props
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      title={keys && title ? `${title} (${keys})` : (title ?? keys)}
      data-action
      data-keys={keys}
      data-destructive={isDestructive || look === 'danger' || undefined}
      className={`${BASE} ${LOOKS[look]} ${isDestructive ? 'text-bad!' : ''} ${busy ? 'working relative' : ''} ${className}`}
      {...props}
      {...(busy && { 'aria-busy': true, 'aria-disabled': true })}
    />
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...props
}: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <Button look="icon" aria-label={label} title={label} {...props}>
      <Icon size={14} />
    </Button>
  );
}
