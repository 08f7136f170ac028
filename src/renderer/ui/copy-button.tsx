import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../host/connection.ts';
import { IconButton } from './button.tsx';
import { attempt } from './toasts.tsx';

const TICK_MS = 1500;

export function CopyButton({
  label,
  text,
  className,
}: {
  label: string;
  text(): string;
  className?: string;
}): ReactNode {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await call('desktop.copy', { text: text() });
    setCopied(true);
    setTimeout(setCopied, TICK_MS, false);
  }
  return (
    <>
      <IconButton icon={copied ? Check : Copy} label={label} className={className} onClick={() => attempt(copy())} />
      {copied && (
        <span role="status" className="sr-only">
          Copied
        </span>
      )}
    </>
  );
}
