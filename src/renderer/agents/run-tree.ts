import { projectFolder } from '../../shared/changes.ts';
import { hasEnded, type RunSummary } from '../../shared/run.ts';
import { describePlace } from '../../shared/target.ts';

export interface RunNode {
  run: RunSummary;
  /** The runs that this one's agent delegated. */
  children: RunNode[];
}

export function projectOf(run: RunSummary): Pick<RunSummary, 'cwd' | 'target'> {
  return { cwd: projectFolder(run), target: run.target };
}

function isLive({ run, children }: RunNode): boolean {
  return !hasEnded(run.status) || children.some(isLive);
}

/** Families with a live run by machine and folder, oldest first, and the others with the latest first. */
export function groupRuns(runs: Iterable<RunSummary>): { projects: [string, RunNode[]][]; earlier: RunNode[] } {
  const nodes = new Map<number, RunNode>();
  const roots: RunNode[] = [];
  // A parent is always older than its children.
  for (const run of [...runs].sort((a, b) => a.id - b.id)) {
    const node: RunNode = { run, children: [] };
    const parent = run.parentId === null ? undefined : nodes.get(run.parentId);
    (parent?.children ?? roots).push(node);
    nodes.set(run.id, node);
  }
  return {
    projects: [...Map.groupBy(roots.filter(isLive), ({ run }) => describePlace(projectOf(run)))],
    earlier: roots.filter((node) => !isLive(node)).sort((a, b) => (b.run.endedAt ?? 0) - (a.run.endedAt ?? 0)),
  };
}
