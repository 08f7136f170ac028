import type { Input } from '../../shared/api/index.ts';
import type { DecisionRecord } from '../../shared/approval.ts';
import { call } from '../host/connection.ts';

export type LogFilter = Omit<Input<'approvals.log'>, 'offset' | 'limit'>;

const PAGE = 2000;

/** Saves every decision that matches, oldest first. Returns the path, or `null` if the user declined. */
export async function exportLog(filter: LogFilter): Promise<string | null> {
  // By id, because a decision made meanwhile shifts the pages.
  const records = new Map<number, DecisionRecord>();
  for (let offset = 0, more = true; more; offset += PAGE) {
    const page = await call('approvals.log', { ...filter, offset, limit: PAGE });
    for (const record of page) records.set(record.approvalId, record);
    more = page.length === PAGE;
  }
  const lines = [...records.values()].reverse().map((record) => `${JSON.stringify(record)}\n`);
  return call('desktop.saveFile', { name: 'belay-decisions.jsonl', text: lines.join('') });
}
