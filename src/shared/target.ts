import { z } from 'zod';
import { ProjectSettings } from './project.ts';

export const TargetName = z
  .string()
  .max(64)
  .regex(/^[a-z0-9][a-z0-9._-]*$/i, 'A target name is letters, digits and ._-, starting with a letter or digit');

/** Of a sandbox that Paperclip brings. No target in Settings has such a name. */
export const LeaseName = z.string().regex(/^paperclip-[0-9a-f]{12}$/);

export function isLeaseName(name: string): boolean {
  return LeaseName.safeParse(name).success;
}

/** Whether it is, or was, in a sandbox that Paperclip brings. Nothing can reach that once its run has ended. */
export function isLeased({ target }: { target?: string | null }): boolean {
  return isLeaseName(target ?? '');
}

export const LEASE_ENDED =
  'It ran in a sandbox that Paperclip brought for one heartbeat. Go on with the task in Paperclip.';

const Argument = z.string().refine((text) => !text.includes('\0'), 'An argument cannot hold a NUL character');
const Prefix = z.array(Argument).refine(([program]) => Boolean(program), 'Name a program, then its arguments');

/** The settings of this computer that name paths do not apply to a target, which has its own. */
const OWN_SETTINGS = {
  /** Turns at once. */
  maxRuns: z.number().int().min(1).max(50).default(5),
  trustedFolders: z.array(z.string()).default([]),
  /** Names of more variables for `ssh` or the command on this computer. They do not reach the agent. */
  passEnv: z.array(z.string()).default([]),
  providerPaths: z.record(z.string(), z.string().min(1)).default({}),
  /** By folder. An entry with `access` or `onQuota` is named by its real path. */
  projects: z.record(z.string(), ProjectSettings).optional(),
};

export const SshTarget = z.strictObject({
  /** A destination as `ssh` takes it: `user@host`, `ssh://user@host:port`, or a `Host` of the user's configuration. */
  ssh: z.string().regex(/^[^\s\0-][^\s\0]*$/, 'Give a destination such as user@host. Options belong in "args"'),
  args: z.array(Argument).default([]),
  ...OWN_SETTINGS,
});
export type SshTarget = z.infer<typeof SshTarget>;

export const CommandTarget = z.strictObject({
  /** A program and its first arguments, which runs the rest of its arguments with stdio attached. */
  command: Prefix,
  /** For terminals, where `command` passes none on: `docker exec -it` in place of `docker exec -i`. */
  terminalCommand: Prefix.optional(),
  ...OWN_SETTINGS,
});
export type CommandTarget = z.infer<typeof CommandTarget>;

/** One machine, as opposed to a pool. */
export type Target = SshTarget | CommandTarget;

/** By name: a target, or a pool as a list of the names of its targets. */
export const Targets = z
  .record(
    TargetName,
    z.union([SshTarget, CommandTarget, z.array(TargetName).min(1)], {
      error: 'Give {"ssh": "user@host"}, {"command": ["program", "argument"]}, or a list of target names as a pool',
    }),
  )
  .superRefine((targets, context) => {
    for (const name of Object.keys(targets).filter(isLeaseName)) {
      context.addIssue({ code: 'custom', path: [name], message: "Names of this form are for Paperclip's sandboxes" });
    }
    for (const [pool, members] of Object.entries(targets)) {
      if (!Array.isArray(members)) continue;
      for (const member of members.filter((name) => !targetNamed(targets, name))) {
        context.addIssue({ code: 'custom', path: [pool], message: `"${member}" is not an ssh or command target` });
      }
    }
  });
export type Targets = Record<string, Target | string[]>;

/** `undefined` for a pool too. */
export function targetNamed(targets: Targets, name: string): Target | undefined {
  const found = Object.hasOwn(targets, name) ? targets[name] : undefined;
  return Array.isArray(found) ? undefined : found;
}

/** The targets that a name stands for: itself, or the members of a pool. None if there is no such name. */
export function membersOf(targets: Targets, name: string): string[] {
  const found = Object.hasOwn(targets, name) ? targets[name] : [];
  return Array.isArray(found) ? found : [name];
}

/** The names of the targets that are no pools. */
export function machineNames(targets: Targets): string[] {
  return Object.keys(targets).filter((name) => targetNamed(targets, name));
}

/** For the end of a phrase: ` on big`, or nothing for this computer. */
export function onMachine({ target }: { target?: string | null }): string {
  return target ? ` on ${target}` : '';
}

/** A folder as people are shown it, in the form that `scp` uses for one on a target. */
export function describePlace({ cwd, target }: { cwd: string; target?: string | null }): string {
  return target ? `${target}:${cwd}` : cwd;
}
