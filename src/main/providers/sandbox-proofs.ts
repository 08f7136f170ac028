import { READ_ONLY, SANDBOXED } from '../../shared/access.ts';
import { toFailure } from '../../shared/failure.ts';
import { providerKey, type SandboxProof } from '../../shared/provider.ts';
import { describeBoundary } from '../approvals/confinement/boundary.ts';
import { openSandbox } from '../approvals/confinement/sandbox.ts';
import { withDeadline } from '../deadline.ts';
import { pathStyle } from '../machines/paths/folders.ts';
import type { Environment } from '../machines/process/cli.ts';
import { bindCli, type InstalledCli } from './installed-cli.ts';
import type { Provider } from './provider.ts';
import { ProviderCache } from './provider-cache.ts';
import type { ProviderService } from './service.ts';

const DEADLINE_MS = 40_000;
const PROVEN_MS = 24 * 3_600_000;
/** Short, since the person may be installing what is missing. */
const FAILED_MS = 30_000;

/** Knows ahead of a run whether a provider's sandbox holds on a machine. No run relies on that. */
export class SandboxProofs {
  readonly #providers: ProviderService;
  readonly #problems = new ProviderCache<string | null>();

  constructor(providers: ProviderService) {
    this.#providers = providers;
  }

  async of(id: string, refresh: boolean, target?: string, variables?: Environment): Promise<SandboxProof> {
    const provider = this.#providers.get(id);
    const key = providerKey(id, target);
    if (refresh) this.#problems.forget(key);
    const installed = await this.#providers.ready(provider, target, variables);
    const problem =
      provider.refuseAccess(SANDBOXED, installed.machine.platform) ??
      (await this.#problems.get(
        key,
        `${installed.executable.path} ${installed.version}`,
        () => prove(provider, installed).then(() => null, problemIn),
        (found) => (found ? FAILED_MS : PROVEN_MS),
      ));
    return { proven: !problem && provider.sandbox !== undefined, problem, caveat: provider.sandbox?.caveat ?? null };
  }
}

/** A lost connection says nothing of the sandbox, so it is not kept as the answer. */
function problemIn(error: unknown): string {
  const { kind, message } = toFailure(error);
  if (kind === 'network') throw error;
  return message;
}

/** In an empty folder of its own, with no call to a model and no conversation left behind. */
async function prove({ sandbox, label }: Provider, installed: InstalledCli): Promise<void> {
  if (!sandbox) return;
  const { machine, env } = installed;
  const scope = machine.openScope();
  async function attempt(): Promise<void> {
    const mark = await scope.writeScratchFile('empty/.keep', '');
    const cwd = pathStyle(mark).dirname((await machine.files.realPath(mark)) ?? mark);
    const plan = { machine, scope, env, projectFolder: cwd, hosts: [] };
    const boundary = await describeBoundary({ ...plan, folders: [cwd] }, READ_ONLY);
    await sandbox?.prove({
      cwd,
      boundary,
      cli: bindCli(installed, scope, cwd, { broken: () => {}, noise: () => {} }),
      writeScratchFile: (name, content) => scope.writeScratchFile(name, content),
      sandbox: (shell) => openSandbox({ machine, scope, boundary, shell, askForHost: async () => false }),
    });
  }
  try {
    await withDeadline(attempt(), DEADLINE_MS, () => {
      throw new Error(`The sandbox of ${label} did not answer in 40 s. Try again, or use approvals "ask".`);
    });
  } finally {
    await scope.kill();
  }
}
