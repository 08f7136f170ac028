import type { WriteTiming } from '../providers/provider.ts';

/** Keeps one turn from writing until the files have been noted, and tells afterwards whether it can have written. */
export class WriteHold {
  #timing: WriteTiming = 'any-time';
  #noted: Promise<unknown> = Promise.resolve();
  #hasUsedTool = false;

  constructor(checkpoint: Promise<unknown>) {
    this.#add(checkpoint);
  }

  get mayHaveWritten(): boolean {
    return this.#timing === 'any-time' || this.#hasUsedTool;
  }

  /** Resolves when the prompt may be sent. */
  begin(timing: WriteTiming): Promise<void> {
    this.#timing = timing;
    return this.#untilPrompt();
  }

  /** The same, once no write may come before `work` either. */
  holdFor(work: Promise<unknown>): Promise<void> {
    this.#add(work);
    return this.#untilPrompt();
  }

  noteTool(): void {
    this.#hasUsedTool = true;
  }

  /** Resolves when the tool may run. */
  async admitTool(): Promise<void> {
    this.noteTool();
    await this.#noted;
  }

  #add(work: Promise<unknown>): void {
    this.#noted = Promise.all([this.#noted, work]);
    // A failure reaches whoever waits, if anyone does.
    this.#noted.catch(() => {});
  }

  async #untilPrompt(): Promise<void> {
    if (this.#timing !== 'after-waiting') await this.#noted;
  }
}
