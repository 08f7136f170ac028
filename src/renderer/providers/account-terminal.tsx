import type { ReactNode } from 'react';
import { isAccountTerminal } from '../../shared/terminal.ts';
import { useNavigation } from '../stores/navigation.ts';
import { useTerminals } from '../stores/terminals.ts';
import { closeTerminal } from '../terminals/actions.ts';
import { TerminalBody } from '../terminals/terminal-body.tsx';
import { TerminalMark } from '../terminals/terminal-rows.tsx';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';

interface AccountTerminalProps {
  provider: string;
  target: string | undefined;
  inNewAgent?: boolean;
}

/** The provider's sign-in or sign-out, if one is open. */
export function AccountTerminal({ provider, target, inNewAgent }: AccountTerminalProps): ReactNode {
  const info = useTerminals(({ list }) =>
    list.find((each) => each.provider === provider && each.target === target && isAccountTerminal(each)),
  );
  // Two views of one terminal would each give it their own size.
  const isCovered = useNavigation(({ newAgentOpen }) => newAgentOpen) && !inNewAgent;
  if (!info || isCovered) return null;
  return (
    <section aria-label={info.title} className="flex h-96 flex-col overflow-hidden rounded-lg border border-edge">
      <div className="flex items-center gap-1.5 border-b py-1.5 pr-1.5 pl-2.5">
        <TerminalMark info={info} />
        <h3 className="font-semibold whitespace-nowrap">{info.title}</h3>
        <p className="flex-1 text-muted">{!info.exit && info.hint}</p>
        <Button look="quiet" onClick={() => attempt(closeTerminal(info.id))}>
          {info.exit ? 'Close' : 'Stop'}
        </Button>
      </div>
      <TerminalBody key={info.id} info={info} />
    </section>
  );
}
