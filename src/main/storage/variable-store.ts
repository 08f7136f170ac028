import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DatabaseSync, SQLTagStore } from 'node:sqlite';
import writeFileAtomic from 'write-file-atomic';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** What outlasts the host of a run's variables. No secret does. */
export interface StoredVariables {
  /** Those that say where tools and settings are. */
  locations: Record<string, string>;
  /** By name, a digest of each variable that decided who paid. */
  payer: Record<string, string>;
}

/** Sealed with a key in a file of its own, so that a copy of the database cannot be used to test guesses at a secret. */
export class VariableStore {
  readonly #sql: SQLTagStore;
  readonly #key: Buffer;

  constructor(database: DatabaseSync, dataFolder: string) {
    this.#sql = database.createTagStore();
    const path = join(dataFolder, 'variables.key');
    const stored = existsSync(path) ? readFileSync(path) : undefined;
    this.#key = stored?.length === KEY_BYTES ? stored : randomBytes(KEY_BYTES);
    if (this.#key !== stored) writeFileAtomic.sync(path, this.#key, { mode: 0o600, fsync: false });
  }

  put(runId: number, variables: StoredVariables): void {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const text = Buffer.concat([cipher.update(JSON.stringify(variables)), cipher.final()]);
    const sealed = Buffer.concat([nonce, cipher.getAuthTag(), text]);
    this.#sql.run`INSERT OR REPLACE INTO run_variables (run_id, sealed) VALUES (${runId}, ${sealed})`;
  }

  /** `undefined` for a run of an earlier release, and `unreadable` if the key has been lost since. */
  get(runId: number): StoredVariables | 'unreadable' | undefined {
    const sealed = this.#sql.get`SELECT sealed FROM run_variables WHERE run_id = ${runId}`?.sealed;
    if (!(sealed instanceof Uint8Array)) return undefined;
    try {
      const decipher = createDecipheriv(CIPHER, this.#key, sealed.subarray(0, NONCE_BYTES));
      decipher.setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      const text = Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
      return JSON.parse(text.toString()) as StoredVariables;
    } catch {
      return 'unreadable';
    }
  }
}
