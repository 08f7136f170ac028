import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Run } from '../../shared/run.ts';
import { isLeaseName } from '../../shared/target.ts';
import type { Caller } from '../callers/caller.ts';
import { outOfReach } from '../machines/leases/leases.ts';
import { type Environment, locatingVariables } from '../machines/process/environment.ts';
import type { ProviderService } from '../providers/service.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import { secretValues } from '../storage/masking/secret-values.ts';
import type { VariableStore } from '../storage/variable-store.ts';

/** These differ between two commands of one shell, and no agent gets them. */
const OF_ONE_COMMAND = new Set(['_', 'PWD', 'OLDPWD', 'SHLVL']);
/** Such as `CODEX_HOME` and `CLAUDE_CONFIG_DIR`, without which a conversation cannot be found again. */
const SIGN_IN_FOLDER = /_(?:HOME|CONFIG_DIR)$/;

type RunPlace = Pick<Run, 'id' | 'provider' | 'target'>;

export interface RunVariablesParts {
  store: VariableStore;
  providers: ProviderService;
  redactor: Redactor;
}

/**
 * The variables that each run has from its caller. They are held whole, since a run may delegate to any provider, and
 * each process gets the allow-listed ones. Secrets stay in memory, so after a restart a run may have another payer.
 */
export class RunVariables {
  readonly #parts: RunVariablesParts;
  readonly #held = new Map<number, Environment>();
  /** By content, so that the runs of one shell share a copy. */
  readonly #distinct = new Map<string, Environment>();
  /** By name and value: each variable of any caller that holds a secret. */
  readonly #secrets = new Map<string, Environment>();
  /** By run: the change of payer that a caller has been told of. */
  readonly #announced = new Map<number, string>();

  constructor(parts: RunVariablesParts) {
    this.#parts = parts;
  }

  /** For whatever masks in another thread. The list only grows. */
  get secrets(): Environment[] {
    return [...this.#secrets.values()];
  }

  /** After a restart, and until the run is continued, only those that hold no secret. */
  of(runId: number): Environment {
    return this.#held.get(runId) ?? this.#locationsOf(runId);
  }

  /** Work that is handed off keeps its variables. So does a conversation that the window, which has none, continues. */
  forNew(caller: Caller, replaced: RunPlace | null, continued: RunPlace | undefined): Environment {
    const earlier = replaced ?? (caller.kind === 'window' ? continued : undefined);
    return earlier ? this.#carriedOver(earlier, caller) : this.#adopt(caller.variables);
  }

  /** Call before a run that has ended goes on. Throws as `checkPayer` does, and for a run in Paperclip's sandbox. */
  resume(run: RunPlace, caller: Caller): void {
    if (run.target && isLeaseName(run.target)) throw outOfReach(run.target);
    const variables = this.#carriedOver(run, caller);
    this.checkPayer(run, variables, caller);
    this.keep(run, variables);
  }

  /** Throws the first time that `run` would go on at someone else's cost. Asking again is the caller's consent. */
  checkPayer(run: RunPlace, variables: Environment, caller: Caller): void {
    const stored = run.target ? undefined : this.#parts.store.get(run.id);
    if (!stored) return;
    const payer = digestsOf(this.#payerOf(run, variables));
    const change =
      stored === 'unreadable' ? 'Belay cannot tell which key it used before' : describeChange(stored.payer, payer);
    const announcement = JSON.stringify([caller.kind, payer]);
    if (!change || this.#announced.get(run.id) === announcement) return;
    this.#announced.set(run.id, announcement);
    throw new Error(
      `Nothing was sent, because another account may pay if run ${run.id} goes on: ${change}. Continue it from the shell or IDE that started it, or send this again to accept that.`,
    );
  }

  keep(run: RunPlace, variables: Environment): void {
    if (run.target) return;
    const payer = this.#payerOf(run, variables);
    const folders = Object.entries(variables).filter(([name]) => name in payer && SIGN_IN_FOLDER.test(name));
    const locations = { ...locatingVariables(variables), ...Object.fromEntries(folders) };
    this.#parts.store.put(run.id, { locations, payer: digestsOf(payer) });
    this.#held.set(run.id, variables);
    this.#announced.delete(run.id);
  }

  /** Whether the run is paid for by the account that the window shows. If not, signing out of one leaves the other. */
  usesHostAccount(run: RunPlace): boolean {
    return isDeepStrictEqual(this.#payerOf(run, this.of(run.id)), this.#payerOf(run, {}));
  }

  /**
   * The variables with which a run goes on: its own, whoever writes to it. Secrets lost in a restart come from the
   * caller.
   */
  #carriedOver(run: RunPlace, { variables }: Caller): Environment {
    const held = this.#held.get(run.id);
    if (held) return held;
    const stored = this.#parts.store.get(run.id);
    if (typeof stored !== 'object') return this.#adopt(variables);
    // If the host's own key paid, it goes on paying.
    const lostNoKey = !describeChange(stored.payer, digestsOf(this.#payerOf(run, stored.locations)));
    const unwanted = { ...locatingVariables(variables), ...(lostNoKey ? this.#payerOf(run, variables) : {}) };
    const wanted = Object.entries(variables).filter(([name]) => !(name in unwanted));
    return this.#adopt({ ...Object.fromEntries(wanted), ...stored.locations });
  }

  #locationsOf(runId: number): Environment {
    const stored = this.#parts.store.get(runId);
    return typeof stored === 'object' ? stored.locations : {};
  }

  /** A provider can leave Settings before its runs have gone. */
  #payerOf(run: RunPlace, variables: Environment): Environment {
    const { providers } = this.#parts;
    const provider = providers.all().find(({ id }) => id === run.provider);
    return provider ? providers.payerOf(provider, variables) : {};
  }

  /** Their secrets are masked from now on, in every run: an agent can also come upon one in a file. */
  #adopt(given: Environment): Environment {
    const entries = Object.entries(given).filter(([name]) => !OF_ONE_COMMAND.has(name));
    for (const [name, value] of entries) {
      const variable = { [name]: value };
      if (this.#secrets.has(`${name}=${value}`) || secretValues(variable).length === 0) continue;
      this.#secrets.set(`${name}=${value}`, variable);
      this.#parts.redactor.alsoMask(variable);
    }
    const content = hash('sha256', JSON.stringify(entries));
    const variables = this.#distinct.get(content) ?? Object.fromEntries(entries);
    this.#distinct.set(content, variables);
    return variables;
  }
}

function digestsOf(env: Environment): Record<string, string> {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, hash('sha256', value)]));
}

/** Empty if nothing differs. */
function describeChange(before: Record<string, string>, after: Record<string, string>): string {
  return Object.keys({ ...before, ...after })
    .filter((name) => before[name] !== after[name])
    .sort()
    .map((name) => {
      if (!(name in after)) return `${name} is no longer set`;
      return name in before ? `${name} has another value` : `${name} is now set`;
    })
    .join(', ');
}
