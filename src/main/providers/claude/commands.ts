import type { BackgroundCommand } from '../../../shared/conversation.ts';
import type { AgentEvent } from '../../../shared/event.ts';
import { oneLine } from '../../../shared/text.ts';
import { SandboxBlocks } from '../sandbox-blocks.ts';
import type { Message } from './protocol.ts';

interface Command {
  text: string;
  isConfined: boolean;
}

/** Follows a session's commands, for what a reply must say of them: stopped by the sandbox, or still running. */
export class Commands {
  private readonly blocks: SandboxBlocks;
  /** By call id, until the call has its result. */
  private readonly started = new Map<string, Command>();
  /** By task id. The CLI also counts a slow command in the foreground as a task, until it ends. */
  private readonly background = new Map<string, string>();
  /** Task ids. A dev server would otherwise be warned of after every turn. */
  private readonly warnedOf = new Set<string>();

  constructor(platform: NodeJS.Platform) {
    this.blocks = new SandboxBlocks(platform);
  }

  get running(): BackgroundCommand[] {
    return [...this.background].map(([id, command]) => ({ id, command }));
  }

  allowed(callId: string, command: Command): void {
    this.started.set(callId, command);
  }

  hearMessage(message: Message): void {
    if (message.type !== 'system') return;
    if (message.subtype === 'task_notification') this.background.delete(message.task_id);
    if (message.subtype !== 'task_started') return;
    const command = this.started.get(message.tool_use_id ?? '');
    if (command) this.background.set(message.task_id, command.text);
  }

  hearEvent(event: AgentEvent): void {
    if (event.type !== 'tool-result') return;
    const command = this.started.get(event.id);
    this.started.delete(event.id);
    if (!command || event.status === 'denied') return;
    if (command.isConfined) this.blocks.ranInside(command.text, event.output);
    else this.blocks.ranOutside(command.text);
  }

  /** For the end of a turn. */
  takeWarnings(): AgentEvent[] {
    const unwarned = this.running.filter(({ id }) => !this.warnedOf.has(id));
    for (const { id } of unwarned) this.warnedOf.add(id);
    const running = unwarned.map(
      ({ command }): AgentEvent => ({
        type: 'notice',
        level: 'warning',
        text: `\`${oneLine(command, 200)}\` had not finished in the background when the agent answered. It is ended with the run, so only a run that is kept open lets it finish.`,
      }),
    );
    return [...this.blocks.takeWarnings(), ...running];
  }
}
