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
  look?: keyof typeof LOOKS;
}

export function Button({ look = 'plain', className = '', ...props }: ButtonProps): ReactNode {
  const base =
    'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md whitespace-nowrap outline-offset-1 disabled:opacity-50 aria-disabled:opacity-50';
  return <button type="button" className={`${base} ${LOOKS[look]} ${className}`} {...props} />;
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
