import type { WriteTiming } from '../providers/provider.ts';

/** Time for the prompt to reach the model, which a look at the files would slow down. */
const HEAD_START_MS = 250;

/** Keeps one turn from writing until the files have been noted, and tells afterwards whether it can have written. */
export class WriteHold {
  #timing: WriteTiming = 'any-time';
  #noted: Promise<unknown> = Promise.resolve();
  #hasUsedTool = false;
  #hasEnded = false;
  readonly #due = Promise.withResolvers<void>();

  /** The checkpoint is due when anything waits for it, when the turn ends, or else after a moment. */
  constructor(checkpoint: (due: Promise<void>) => Promise<unknown>) {
    setTimeout(this.#due.resolve, HEAD_START_MS).unref();
    this.#add(checkpoint(this.#due.promise));
  }

  get mayHaveWritten(): boolean {
    return this.#timing === 'any-time' || this.#hasUsedTool;
  }

  /** Resolves when the prompt may be sent. */
  begin(timing: WriteTiming): Promise<void> {
    this.#timing = timing;
    return this.#untilPrompt();
  }

  /** The same, once no write may come before `work` either. It starts with the checkpoint, unless the turn is over. */
  holdFor(work: () => Promise<unknown>): Promise<void> {
    this.#add(this.#due.promise.then(() => this.#hasEnded || work()));
    return this.#untilPrompt();
  }

  noteTool(): void {
    this.#hasUsedTool = true;
    this.#due.resolve();
  }

  /** Call it before the turn's end is recorded, which must find its checkpoint begun. */
  end(): void {
    this.#hasEnded = true;
    this.#due.resolve();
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
    if (this.#timing === 'after-waiting') return;
    this.#due.resolve();
    await this.#noted;
  }
}
