import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { ApprovalSummary } from '../../shared/approval.ts';
import type { RunSummary } from '../../shared/run.ts';
import { plainBody } from '../../shared/text.ts';
import { mergeRuns } from '../host/notices/overview.ts';
import { approvalNotice, endNotice } from '../host/notices/wording.ts';
import { resourcePath } from '../installation.ts';
import { trayView } from './tray-view.ts';

const approval = (summary = 'ls', more: Partial<ApprovalSummary> = {}): ApprovalSummary => ({
  id: 1,
  runId: 7,
  runTitle: 'Fix it',
  project: 'C:\\code\\shop',
  provider: 'codex',
  subAgent: null,
  kind: 'command',
  summary,
  ...more,
});

const run = (id: number, status: RunSummary['status'], more: Partial<RunSummary> = {}) =>
  ({
    id,
    status,
    provider: 'codex',
    title: `Task ${id}`,
    cwd: '/code/shop',
    error: null,
    denied: [],
    warnings: [],
    endedAt: null,
    ...more,
  }) as RunSummary;

describe('the tray', () => {
  test.each(['linux', 'win32', 'darwin'] as const)('shows every count on %s with an icon that exists', (platform) => {
    const views = Array.from({ length: 11 }, (_, count) =>
      trayView({ approvals: Array(count).fill(approval()), runs: [] }, platform),
    );
    for (const { icon } of views) expect(existsSync(resourcePath('icons', icon)), icon).toBe(true);
    expect(new Set(views.map(({ icon, title }) => (platform === 'darwin' ? title : icon))).size).toBe(11);
  });

  test('lists approvals, live runs and ended runs, with an ampersand kept as text', () => {
    const runs = [run(8, 'failed'), run(7, 'waiting')];
    expect(trayView({ approvals: [approval('a && b')], runs }, 'linux').sections).toEqual([
      [{ label: '1 approval waiting' }, { label: 'codex: a &&&& b', runId: 7 }],
      [{ label: 'Waiting for you · codex · Task 7', runId: 7 }],
      [{ label: 'Failed · codex · Task 8', runId: 8 }],
    ]);
  });

  test('says how many runs do not fit', () => {
    const runs = Array.from({ length: 50 }, (_, id) => run(id, 'running'));
    expect(trayView({ approvals: [], runs }, 'linux').sections[1]?.at(-1)).toEqual({ label: 'and 38 more' });
  });

  test('keeps every live run and the five that ended last, but no closed one', () => {
    const known = [
      run(1, 'running'),
      run(2, 'running'),
      ...[3, 4, 5, 6, 7, 8].map((id) => run(id, 'succeeded', { endedAt: id })),
    ];
    const changed = [run(2, 'failed', { endedAt: 99 }), run(8, 'succeeded', { endedAt: 8, closed: true })];
    expect(mergeRuns(known, changed).map(({ id }) => id)).toEqual([7, 6, 5, 4, 2, 1]);
  });
});

describe('a notification', () => {
  test('names the sub-agent that asks', () => {
    expect(approvalNotice(approval('ls', { subAgent: 'Check migrations' }))).toMatchObject({
      title: 'Check migrations (sub-agent of codex) wants to run a command',
      body: 'ls\nshop · #7 Fix it',
    });
  });

  test('never calls a failure finished', () => {
    const error = { kind: 'quota', message: 'The quota is spent.' } as const;
    expect(endNotice(run(1, 'idle', { error }), 'Half.')).toMatchObject({
      title: 'Did not finish: codex',
      body: 'shop · #1 Task 1\nThe quota is spent.',
    });
    expect(endNotice(run(1, 'timed_out'), null)?.title).toBe('Timed out: codex');
    expect(endNotice(run(1, 'succeeded', { denied: ['git push'] }), 'Done.')?.body).toBe(
      'shop · #1 Task 1\nDenied: git push\nDone.',
    );
    expect(endNotice(run(1, 'idle', { warnings: ['One.', 'Two.'] }), null)?.body).toBe(
      'shop · #1 Task 1\nWarning (+1): Two.',
    );
    expect(endNotice(run(1, 'waiting'), null)).toBeUndefined();
  });

  test('is escaped only where it would be read as markup', () => {
    expect(plainBody('<a href="x">a & b</a>', 'linux')).toBe('&lt;a href="x"&gt;a &amp; b&lt;/a&gt;');
    expect(plainBody('a > b', 'darwin')).toBe('a > b');
    expect(plainBody('a > b', 'win32')).toBe('a > b');
  });
});
