import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeExit, type TerminalInfo } from '../../shared/terminal.ts';
import { Row } from '../panes/pane-row.tsx';
import { usePanes } from '../stores/panes.ts';
import { terminalPaneKey } from '../stores/terminals.ts';
import { Age } from '../ui/time.tsx';
import { showTerminal } from './actions.ts';

export function TerminalMark({ info }: { info: TerminalInfo }): ReactNode {
  return (
    <span className="inline-flex h-lh w-3.5 shrink-0 items-center">
      <SquareTerminal size={14} className={info.exit ? 'text-muted' : 'text-busy'} />
    </span>
  );
}

export function describeTerminal({ exit, runId }: TerminalInfo): string {
  if (exit) return describeExit(exit);
  return runId === null ? 'Interactive' : `Took over run ${runId}`;
}

export function TerminalRows({ terminals }: { terminals: TerminalInfo[] }): ReactNode {
  const selected = usePanes((state) => state.selected);
  return terminals.map((info) => (
    <li key={info.id}>
      <Row
        onSelect={() => showTerminal(info.id)}
        current={selected === terminalPaneKey(info.id)}
        mark={<TerminalMark info={info} />}
        title={info.title}
        time={<Age since={info.createdAt} />}
        detail={describeTerminal(info)}
      />
    </li>
  ));
}
