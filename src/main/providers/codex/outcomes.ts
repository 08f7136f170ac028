import type { AgentEvent } from '../../../shared/event.ts';
import { oneLine } from '../../../shared/text.ts';
import { SandboxBlocks } from '../sandbox-blocks.ts';
import { MUST_ASK } from './gate.ts';

/** Follows the commands of a turn, so that the reply can name those that the sandbox left undone. */
export class Outcomes {
  readonly #blocks: SandboxBlocks;
  readonly #commands = new Map<string, string>();
  readonly #allowedOutside = new Set<string>();
  readonly #neverAsked = new Set<string>();

  constructor(platform: NodeJS.Platform) {
    this.#blocks = new SandboxBlocks(platform);
  }

  /** A request to leave the sandbox was answered. One that was denied is reported as that. */
  asked(id: string, command: string): void {
    this.#allowedOutside.add(id);
    this.#blocks.ranOutside(command);
    // The model may word the command differently when it asks.
    this.#neverAsked.clear();
  }

  follow(event: AgentEvent): void {
    if (event.type === 'tool-call' && event.kind === 'run') this.#commands.set(event.id, event.title);
    if (event.type !== 'tool-result' || event.status === 'denied') return;
    const command = this.#commands.get(event.id);
    if (command === undefined) return;
    if (event.status === 'failed' && event.output.includes(MUST_ASK)) this.#neverAsked.add(command);
    // Codex keeps some allowed commands in the sandbox, so only a clean result counts as having left it.
    else if (event.status === 'failed' || !this.#allowedOutside.has(event.id)) {
      this.#blocks.ranInside(command, event.output);
    }
  }

  takeWarnings(): AgentEvent[] {
    const unasked = [...this.#neverAsked].map((command): AgentEvent => {
      const text = `\`${oneLine(command, 200)}\` did not run: it has to leave the sandbox, and Codex did not ask to.`;
      return { type: 'notice', level: 'warning', text };
    });
    for (const each of [this.#neverAsked, this.#commands, this.#allowedOutside]) each.clear();
    return [...unasked, ...this.#blocks.takeWarnings()];
  }
}
