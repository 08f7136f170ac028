import type { ReactNode } from 'react';
import { call } from '../host/connection.ts';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';
import { describeHits, RuleList } from './rule-list.tsx';
import { isStarter, useRules } from './store.ts';

/** With `detailed`, it also lists the rules in it. */
export function StarterSet({ detailed }: { detailed?: boolean }): ReactNode {
  const list = useRules((state) => state.list);
  if (!list) return null;
  const on = list.starterSetOn;
  const rules = list.rules.filter(isStarter);
  const hits = rules.reduce((sum, rule) => sum + rule.hits, 0);
  return (
    <section aria-label="Starter set" className="rounded-lg border bg-panel">
      <div className="flex items-start gap-4 px-3.5 py-2.5">
        <div className="min-w-0 flex-1">
          <h3 className="font-medium">
            Let agents read without asking{' '}
            <span className="font-normal text-muted">· {on ? 'on' : rules.length > 0 ? 'partly on' : 'off'}</span>
          </h3>
          <p className="text-xs text-muted">
            Starter rules for ls, cat, grep, git diff and the like, only to read and only inside a run’s folder. That
            includes files such as .env.
          </p>
        </div>
        <Button onClick={() => attempt(call('rules.setStarterSet', { on: !on }))}>Turn {on ? 'off' : 'on'}</Button>
      </div>
      {detailed && rules.length > 0 && (
        <details open={!on} className="border-t">
          <summary className="px-3.5 py-2 text-xs text-muted hover:text-ink">
            {rules.length} {rules.length === 1 ? 'rule' : 'rules'} · {describeHits(hits)}
          </summary>
          <RuleList label="Starter rules" rules={rules.toReversed()} />
        </details>
      )}
    </section>
  );
}
