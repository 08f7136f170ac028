import { projectTop } from '../../../shared/changes.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import { describePlace } from '../../../shared/target.ts';
import { NEEDS, type Need, needOf, wentWrong } from '../attention/need.ts';

export interface RunNode {
  run: RunSummary;
  /** The runs that this one's agent delegated. */
  children: RunNode[];
}

export type Place = Pick<RunSummary, 'cwd' | 'target'>;

/** Where a run is listed, with all that it delegated. */
export type Section = Need | 'pinned' | 'project' | 'archived';

export function projectOf(run: RunSummary): Place {
  return { cwd: projectTop(run), target: run.target };
}

/**
 * For what has only a folder, as a terminal or an older run has: the project of the innermost checkout or worktree
 * that these runs know of around it.
 */
export function projectFinder(runs: RunSummary[]): (place: Place) => Place {
  const tops = new Map<string, Place>();
  for (const run of runs) {
    for (const cwd of [run.repository, run.worktree?.path, run.worktree?.project]) {
      if (cwd) tops.set(describePlace({ cwd, target: run.target }), projectOf(run));
    }
  }
  return ({ cwd, target }) => {
    const above = [...cwd.matchAll(/[\\/]|$/g)].map(({ index }) => describePlace({ cwd: cwd.slice(0, index), target }));
    return above.flatMap((folder) => tops.get(folder) ?? []).at(-1) ?? { cwd, target };
  };
}

export function membersOf({ run, children }: RunNode): RunSummary[] {
  return [run, ...children.flatMap(membersOf)];
}

export function isAtWork(node: RunNode): boolean {
  return membersOf(node).some(({ status }) => !isResting(status));
}

/** The runs that nobody listed has delegated, oldest first. */
export function familiesOf(runs: Iterable<RunSummary>): RunNode[] {
  const nodes = new Map<number, RunNode>();
  const roots: RunNode[] = [];
  // A parent is always older than its children.
  for (const run of [...runs].sort((a, b) => a.id - b.id)) {
    const node: RunNode = { run, children: [] };
    const parent = run.parentId === null ? undefined : nodes.get(run.parentId);
    // A delegate that is archived by itself leaves its family.
    (parent && (parent.run.archived || !run.archived) ? parent.children : roots).push(node);
    nodes.set(run.id, node);
  }
  return roots;
}

export function sectionOf(node: RunNode): Section {
  const members = membersOf(node);
  const needs = members.map(needOf);
  const need = NEEDS.find((each) => needs.includes(each));
  if (need) return need;
  if (members.some(({ pinned }) => pinned)) return 'pinned';
  return members.every(({ archived }) => archived) ? 'archived' : 'project';
}

/** All that decides a family's place in the list. */
export interface Standing {
  section: Section;
  /** `null` while it is at work. */
  restsSince: number | null;
}

export type Listed = RunNode & Standing;

export function standingOf(node: RunNode): Standing {
  return { section: sectionOf(node), restsSince: isAtWork(node) ? null : (node.run.endedAt ?? node.run.createdAt) };
}

/** Those at work in the order in which they began, and then the others, latest first. */
function byStanding(a: Listed, b: Listed): number {
  if (a.restsSince === null && b.restsSince === null) return a.run.id - b.run.id;
  return (b.restsSince ?? Number.POSITIVE_INFINITY) - (a.restsSince ?? Number.POSITIVE_INFINITY) || b.run.id - a.run.id;
}

export interface Listing extends Record<Need | 'pinned', Listed[]> {
  /** By `describePlace`: those with a run at work, and then the latest. */
  projects: Map<string, { place: Place; nodes: Listed[] }>;
}

export function listingOf(families: RunNode[], stand: (node: RunNode) => Standing = standingOf): Listing {
  const listed = families.map((node) => ({ ...node, ...stand(node) })).sort(byStanding);
  const {
    waiting = [],
    unread = [],
    ready = [],
    pinned = [],
    project = [],
  } = Object.groupBy(listed, ({ section }) => section);
  const projects: Listing['projects'] = new Map();
  const projectAt = projectFinder(families.flatMap(membersOf));
  for (const node of project) {
    const place = projectAt(projectOf(node.run));
    const group = projects.get(describePlace(place)) ?? { place, nodes: [] };
    group.nodes.push(node);
    projects.set(describePlace(place), group);
  }
  unread.sort((a, b) => Number(wentWrong(b.run)) - Number(wentWrong(a.run)));
  pinned.sort((a, b) => a.run.id - b.run.id);
  return { waiting, unread, ready, pinned, projects };
}
