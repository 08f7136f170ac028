import { isSandboxed } from '../../../shared/access.ts';
import { isHidden, mayEdit } from '../../approvals/confinement/paths.ts';
import { isInside } from '../../machines/paths/folders.ts';
import type { SessionContext } from '../provider.ts';
import type { ToolReading } from './descriptor.ts';

type Context = Pick<SessionContext, 'access' | 'isPlanning' | 'boundary'> & {
  cli: { machine: Pick<SessionContext['cli']['machine'], 'files'> };
};

/** An agent's own tools for files do not pass through the sandbox, so this holds an edit to the run's boundary. */
export async function isFreeEdit(context: Context, { changes = [], writes }: ToolReading): Promise<boolean> {
  if (!isSandboxed(context.access()) || context.isPlanning()) return false;
  const edits = writes === undefined ? changes : [{ path: writes, kind: 'update', diff: '' } as const];
  return mayEdit(await context.boundary(), context.cli.machine.files, edits);
}

/** Whether reading or searching here reaches credentials or Belay's data, also through a link. */
export async function reachesHidden(context: Context, path: string): Promise<boolean> {
  const { files } = context.cli.machine;
  const [boundary, real] = await Promise.all([context.boundary(), files.realPath(path)]);
  if (real === null || (await isHidden(boundary, files, path))) return true;
  const isInProject = boundary.project.some((folder) => isInside(real, folder));
  return !isInProject && boundary.hidden.some((hidden) => isInside(hidden, real));
}
