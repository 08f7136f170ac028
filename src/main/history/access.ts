import { dirname, isAbsolute, resolve } from 'node:path';
import type { Worktree } from '../../shared/changes.ts';
import type { Settings } from '../../shared/settings.ts';
import { isInside } from '../machines/paths/folders.ts';
import { homeOf, underHome } from '../machines/paths/home.ts';
import { realPath } from '../machines/paths/real-paths.ts';
import type { Environment } from '../machines/process/cli.ts';
import type { Filter } from './filter.ts';
import { originalFolder } from './original-folder.ts';

export type Scope = Pick<Filter, 'project' | 'projectOnly' | 'localOnly'>;

/** A caller that sees one project at a time. */
export interface Agent {
  /** Its working folder. */
  folder: string;
  worktree?: Worktree;
  /** What its MCP client calls itself; `null` for Belay's own agents, which could call themselves anything. */
  client: string | null;
}

const real = (path: string): string => realPath(path) ?? resolve(path);

export function projectScope(project: string | undefined): Scope {
  if (project === undefined) return {};
  if (!isAbsolute(project))
    throw new Error(`project must be an absolute path, but it is "${project}". Give the full path.`);
  return { project: real(project) };
}

/** Throws unless the agent may see the project, which by default is its own folder. */
export function agentScope(
  agent: Agent,
  named: string | undefined,
  access: Settings['historyAccess'],
  env: Environment,
): Scope {
  const inCheckout = (folder: string): string => originalFolder(folder, agent) ?? folder;
  const own = inCheckout(real(agent.folder));
  const project = inCheckout(projectScope(named).project ?? own);
  const grants = Object.entries(access).flatMap(([name, folders]) =>
    name === '*' || name === agent.client ? folders : [],
  );
  if (grants.some((folder) => folder === '*' || isInside(project, real(underHome(folder, homeOf(env))))))
    return { project };

  // Clients with no project open start their servers in such a folder, and all projects lie under it.
  const holdsEverything = dirname(own) === own || isInside(real(homeOf(env)), own);
  if (holdsEverything ? project === own : isInside(project, own))
    return { project, projectOnly: holdsEverything, localOnly: true };
  throw new Error(
    `You may read only the history of your own working folder, ${own}${holdsEverything ? ', and not of the projects under it' : ''}. ` +
      `To see ${project}, ask the user to add it to "historyAccess" in Belay's Settings.`,
  );
}
