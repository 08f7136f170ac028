import { z } from 'zod';
import type { Environment } from '../main/machines/process/environment.ts';
import { IdentityName } from '../shared/identity.ts';

const WithVariables = z.object({ env: z.record(z.string(), z.unknown()) }).catch({ env: {} });

/** Paperclip adds these to every run. They hand on the server's own GitHub sign-in, or put its launchers in Git's place. */
const ADDED_BY_PAPERCLIP = /^(?:(?:GIT|GH|GITHUB|SSH)_\w+|PATH|BASH_ENV|ZDOTDIR|TMPDIR|TMP|TEMP)$/;

/** The variables of a resolved configuration that have a value. */
export function variablesIn(config: unknown): Environment {
  return Object.fromEntries(
    Object.entries(WithVariables.parse(config).env).flatMap(([name, value]) =>
      typeof value === 'string' && value !== '' ? [[name, value]] : [],
    ),
  );
}

/** What is set on the agent, its project or its environment, apart from `PAPERCLIP_*`. `own` is the agent's stored part. */
export function configuredVariables(config: unknown, own: unknown): Environment {
  const isOwn = (name: string): boolean => Object.hasOwn(WithVariables.parse(own).env, name);
  const { PAPERCLIP_GITHUB_LAUNCHER_DIR: launchers, ...variables } = variablesIn(config);
  if (launchers && variables.PATH) variables.PATH = variables.PATH.replace(`${launchers}:`, '');
  return Object.fromEntries(
    Object.entries(variables).filter(
      ([name]) => !IdentityName.safeParse(name).success && (isOwn(name) || !ADDED_BY_PAPERCLIP.test(name)),
    ),
  );
}

export function describeWithheld(configured: Environment, admitted: Environment): string | null {
  const names = Object.keys(configured).filter((name) => !Object.hasOwn(admitted, name));
  if (names.length === 0) return null;
  return `The agent does not get ${names.join(', ')}. On your own machines a variable from Paperclip must be a credential, or be listed in passEnv in Belay's Settings.`;
}
