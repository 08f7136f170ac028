import { sep } from 'node:path';
import type { SQLInputValue } from 'node:sqlite';
import type { HistoryFilter } from '../../shared/history.ts';

/** A filter as the host has checked it: `project` has its links resolved. */
export interface Filter extends HistoryFilter {
  /** Leaves out the folders under `project`. */
  projectOnly?: boolean;
  /** Leaves out other machines, where the same path is another folder. */
  localOnly?: boolean;
}

export interface Condition {
  sql: string;
  values: SQLInputValue[];
}

/** The filter as SQL on `root`, the top conversation of a family. A sub-agent is shown whenever its root is. */
export function conditionOf(filter: Filter): Condition {
  const { provider, project, projectOnly, localOnly, status, since, until } = filter;
  const parts: [string, ...SQLInputValue[]][] = [['root.parent IS NULL AND root.listed']];
  if (provider !== undefined) parts.push(['root.provider = ?', provider]);
  if (localOnly) parts.push(['root.target IS NULL']);
  if (status !== undefined) parts.push(['root.status = ?', status]);
  if (since !== undefined) parts.push(['root.updated_at >= ?', since]);
  if (until !== undefined) parts.push(['root.started_at < ?', until]);
  if (project !== undefined) {
    const under = project.endsWith(sep) ? project : project + sep;
    const orUnder = '(root.project = ? OR instr(root.project, ?) = 1)';
    parts.push(projectOnly ? ['root.project = ?', project] : [orUnder, project, under]);
  }
  return { sql: parts.map(([sql]) => sql).join(' AND '), values: parts.flatMap(([, ...values]) => values) };
}
