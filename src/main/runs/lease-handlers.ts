import type { HandlersOf } from '../callers/handlers.ts';
import type { Machines } from '../machines/machines.ts';
import type { ProjectServices } from '../projects/index.ts';
import type { ProviderService } from '../providers/service.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { RunService } from './service.ts';

export interface LeaseParts {
  machines: Machines;
  providers: ProviderService;
  projects: ProjectServices;
  runs: RunService;
  redactor: Redactor;
}

export function leaseHandlers({ machines, providers, projects, runs, redactor }: LeaseParts): HandlersOf<'lease'> {
  const { leases } = machines;
  return {
    'lease.open': (terms, caller) => leases.open(terms, caller),
    'lease.read': (_, caller) => leases.of(caller).tunnel.read(),
    'lease.write'({ text }, caller) {
      const { tunnel } = leases.of(caller);
      if (text === null) tunnel.cut();
      else tunnel.write(text);
    },
    async 'lease.close'(_, caller) {
      const lease = leases.of(caller);
      await projects.tracker.settledIn({ cwd: '/', target: lease.name });
      await lease.close();
      // The next heartbeat may bring other variables, and with them another sign-in.
      for (const { id } of providers.all()) providers.noteSignIn(id, true, lease.name);
      providers.forget(lease.name);
    },
    'lease.warn'({ id, text }, caller) {
      if (!leases.isHeldBy(caller, runs.get({ id }).target)) throw new Error(`Run ${id} is not in this sandbox.`);
      runs.edit(id, ({ warnings }) => warnings.push(redactor.text(text)));
    },
  };
}
