import { projectFolder } from '../../shared/changes.ts';
import { isLeaseName } from '../../shared/target.ts';
import { placeOf } from '../approvals/inbox.ts';
import type { CliSettings } from '../approvals/rules/cli-rules.ts';
import type { RuleService } from '../approvals/rules/service.ts';
import { outOfReach } from '../machines/leases/leases.ts';
import { realFolderOn } from '../machines/machine.ts';
import type { ProjectServices } from '../projects/index.ts';
import { portVariables } from '../projects/worktrees/ready/ports.ts';
import { readInstructionsOn } from '../providers/instructions.ts';
import { findRole } from '../providers/roles.ts';
import type { ProviderService } from '../providers/service.ts';
import type { LiveRunParts } from './live-run.ts';
import { RunProcess } from './run-process.ts';
import type { RunVariables } from './variables.ts';

export interface ProcessStarterParts {
  dataFolder: string;
  rules: RuleService;
  cliSettings: CliSettings;
  providers: ProviderService;
  variables: RunVariables;
  projects: ProjectServices;
}

/** Gathers what a run's process needs, at the moment it starts. */
export function processStarter(parts: ProcessStarterParts): LiveRunParts['startProcess'] {
  const { projects, placement } = parts.projects;
  return (run, provider, link, identity) =>
    new RunProcess({
      ...link,
      context: {
        ...link.context,
        async ask(request, withdrawn) {
          const mayBeFreeRead = request.kind === 'command' && !request.confined && !run.target;
          if (!mayBeFreeRead) return link.context.ask(request, withdrawn);
          const hiddenByClis = await parts.cliSettings.hiddenFiles(run.cwd, run.id);
          return link.context.ask({ ...request, hiddenByClis }, withdrawn);
        },
      },
      provider,
      // These have variables of their own, which no later run would share.
      spares: run.target || run.worktree || identity ? undefined : link.spares,
      runId: run.id,
      target: run.target,
      access: () => run.options.access,
      async prepare() {
        const { options, cwd } = run;
        // A later heartbeat may hold a sandbox of that name, and only its run has an identity.
        if (run.target && isLeaseName(run.target) && !identity) throw outOfReach(run.target);
        const installed = await parts.providers.ready(provider, run.target, parts.variables.of(run.id));
        const { machine } = installed;
        await placement.prepare(run);
        if ((await realFolderOn(machine, cwd, "The run's folder")) !== cwd)
          throw new Error(`${cwd} now leads elsewhere. Start a new run.`);
        const role = findRole(parts.dataFolder, options.agent);
        const texts = [
          role?.instructions,
          options.instructionsFile && (await readInstructionsOn(machine, options.instructionsFile)),
        ];
        return {
          installed: { ...installed, env: { ...installed.env, ...portVariables(run.worktree), ...identity } },
          options: role ? { ...options, agent: undefined } : options,
          projectFolder: projectFolder(run),
          hosts: parts.rules.hostsOf(placeOf(run)),
          instructions: texts.filter(Boolean).join('\n\n') || null,
          trusted: await projects.isTrusted(run, machine),
        };
      },
    });
}
