import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describePlace } from '../../shared/target.ts';
import { PaneFrame } from '../panes/pane-frame.tsx';
import { useShortFolder } from '../stores/host.ts';
import { terminalPaneKey, useTerminals } from '../stores/terminals.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { IS_MAC, shortcutLabel } from '../ui/shortcut.ts';
import { attempt } from '../ui/toasts.tsx';
import { copyOutput } from '../xterm/copy-output.ts';
import type { TerminalView } from '../xterm/terminal-view.ts';
import { closeTerminal } from './actions.ts';
import { terminalShortcuts } from './keys.ts';
import { TerminalBody } from './terminal-body.tsx';
import { describeTerminal, TerminalMark } from './terminal-rows.tsx';

const { find: FIND, copy: COPY } = terminalShortcuts(IS_MAC);

export function TerminalPane({ id }: { id: number }): ReactNode {
  const info = useTerminals(({ list }) => list.find((each) => each.id === id));
  const folder = useShortFolder(info ? describePlace(info) : '');
  const [view, setView] = useState<TerminalView>();
  if (!info) return null;

  const close = (): void => attempt(closeTerminal(id));
  return (
    <PaneFrame
      paneKey={terminalPaneKey(id)}
      mark={<TerminalMark info={info} />}
      title={info.title}
      subtitle={dotted(
        describeTerminal(info),
        info.provider && !info.exit && (info.hint ?? 'answers its own prompts here'),
        folder,
      )}
      view={view}
      findShortcut={FIND}
      actions={
        info.exit ? (
          <IconButton icon={X} label="Close" onClick={close} />
        ) : (
          <Button look="quiet" isDestructive title="End its processes and close the pane" onClick={close}>
            Stop
          </Button>
        )
      }
      menu={[
        view !== undefined && { label: 'Copy', hint: shortcutLabel(COPY), onSelect: () => copyOutput(view.terminal) },
        { label: info.exit ? 'Close' : 'Stop and close', isDestructive: !info.exit, onSelect: close },
      ]}
    >
      <TerminalBody info={info} onOpen={setView} />
    </PaneFrame>
  );
}
