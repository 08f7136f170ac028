import { Activity, ListTodo, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunSummary } from '../../../shared/run.ts';
import { oneLine } from '../../../shared/text.ts';
import { call, IS_PHONE } from '../../host/connection.ts';
import { TodoList } from '../../transcript/todo-list.tsx';
import { Button } from '../../ui/button.tsx';
import { counted } from '../../ui/format.ts';
import { Revealed } from '../../ui/revealed.tsx';
import { attempt } from '../../ui/toasts.tsx';

interface StripProps {
  icon: LucideIcon;
  label: string;
  heading: string;
  /** Shown beside the heading while it is closed. */
  gist: string | undefined;
  className?: string;
  children: ReactNode;
}

/** One line above the message box, which opens to show more. */
export function Strip({ icon: Icon, label, heading, gist, className = 'text-muted', children }: StripProps): ReactNode {
  return (
    <details className={`group mx-2 mb-1.5 shrink-0 text-xs ${className}`} aria-label={label}>
      <summary className="flex cursor-pointer items-center gap-1.5 rounded-md px-0.5">
        <Icon size={12} className="shrink-0" />
        <span className="shrink-0 font-medium">{heading}</span>
        <span className="truncate group-open:hidden">{gist}</span>
      </summary>
      <div className="mt-1 max-h-28 overflow-y-auto pl-5 select-text">{children}</div>
    </details>
  );
}

/** The agent's own to-do list, and the commands that it has left running. */
export function RunActivity({ run: { id, todos = [], background = [] } }: { run: RunSummary }): ReactNode {
  const done = todos.filter(({ state }) => state === 'done').length;
  const current = todos.find(({ state }) => state === 'active') ?? todos.find(({ state }) => state !== 'done');
  return (
    <>
      {todos.length > 0 && (
        <Strip
          icon={ListTodo}
          label="To-do list"
          heading={`${done} of ${todos.length} done`}
          gist={oneLine(current?.text ?? '', 200)}
        >
          <TodoList todos={todos} />
        </Strip>
      )}
      {background.length > 0 && (
        <Strip
          icon={Activity}
          label="Background commands"
          heading={counted(background.length, 'background command')}
          gist={oneLine(background.map(({ command }) => command).join(', '), 200)}
        >
          <ul>
            {background.map(({ id: commandId, command }) => (
              <li key={commandId} className="flex items-center gap-1">
                <code className="min-w-0 flex-1 truncate text-ink" title={command}>
                  <Revealed text={command} />
                </code>
                {!IS_PHONE && (
                  <Button
                    look="quiet"
                    aria-label={`Stop ${oneLine(command, 80)}`}
                    onClick={() => attempt(call('runs.stopCommand', { id, commandId }))}
                  >
                    Stop
                  </Button>
                )}
              </li>
            ))}
          </ul>
        </Strip>
      )}
    </>
  );
}
