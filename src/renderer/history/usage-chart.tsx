import { type ReactNode, useState } from 'react';
import type { UsageRow } from '../../shared/history.ts';
import { totalTokens } from '../../shared/usage.ts';
import { Button } from '../ui/button.tsx';
import { dotted, formatCount, formatTokens } from '../ui/format.ts';
import { roundUp, sumOf, toTimeline } from './usage-sums.ts';
import { type UsageLine, UsageTable } from './usage-table.tsx';

const DATES = {
  day: new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' }),
  month: new Intl.DateTimeFormat(undefined, { month: 'short', year: 'numeric' }),
};
const LABELS = 7;

/** `providers` are the series, from the bottom up. */
export function UsageChart({ rows, providers }: { rows: UsageRow[]; providers: UsageLine[] }): ReactNode {
  const [asTable, setAsTable] = useState(false);
  const [pointed, setPointed] = useState<string>();
  const timeline = toTimeline(rows);
  const { unit } = timeline;
  const bars = timeline.bars.map(({ start, rows: own }) => ({
    key: start.toDateString(),
    label: DATES[unit].format(start),
    usage: sumOf(own),
    parts: providers
      .map((line) => ({ ...line, tokens: totalTokens(sumOf(own.filter(({ provider }) => provider === line.key))) }))
      .filter(({ tokens }) => tokens > 0),
  }));
  const top = roundUp(Math.max(0, ...bars.map(({ usage }) => totalTokens(usage))));
  const shown = bars.find(({ key }) => key === pointed);
  const labelEvery = Math.ceil(bars.length / LABELS);
  return (
    <>
      <div className="mb-4 flex items-baseline gap-3">
        <h2 className="shrink-0 font-semibold">Tokens by {unit}</h2>
        <p className="flex-1 truncate text-xs text-muted">
          {shown &&
            dotted(
              `${shown.label}: ${formatTokens(totalTokens(shown.usage))}`,
              ...shown.parts.map(({ label, tokens }) => `${label} ${formatCount(tokens)}`),
            )}
        </p>
        <Button look="quiet" className="text-xs" onClick={() => setAsTable(!asTable)}>
          Show as {asTable ? 'chart' : 'table'}
        </Button>
      </div>
      {asTable ? (
        <UsageTable
          heading={unit === 'day' ? 'Day' : 'Month'}
          lines={bars.filter(({ parts }) => parts.length > 0).reverse()}
        />
      ) : (
        <div role="img" aria-label={`A bar chart of tokens by ${unit}`} className="text-xs text-muted">
          <div className="relative mr-2 mb-7 ml-11 h-48">
            {[0, 0.5, 1].map((level) => (
              <div key={level} className="absolute inset-x-0 border-t" style={{ bottom: `${level * 100}%` }}>
                <span className="absolute -top-2 right-full pr-2">{formatCount(top * level)}</span>
              </div>
            ))}
            <div className="relative flex h-full" onPointerLeave={() => setPointed(undefined)}>
              {bars.map(({ key, label, parts }, index) => (
                <div
                  key={key}
                  className="relative flex min-w-0 flex-1 flex-col-reverse items-center hover:bg-raised/60"
                  onPointerEnter={() => setPointed(key)}
                >
                  {parts.map(({ key: provider, colour, tokens }) => (
                    <div
                      key={provider}
                      className={`min-h-0.5 w-3/4 max-w-12 shrink-0 border-t border-panel ${colour}`}
                      style={{ height: `${(tokens / top) * 100}%` }}
                    />
                  ))}
                  {(bars.length - 1 - index) % labelEvery === 0 && (
                    <span className="absolute top-full pt-1 whitespace-nowrap">{label}</span>
                  )}
                </div>
              ))}
            </div>
          </div>
          <p className="flex flex-wrap gap-x-4 pl-11">
            {providers.map(({ key, label, colour }) => (
              <span key={key} className="flex items-center gap-1.5">
                <span className={`size-2 rounded-xs ${colour}`} /> {label}
              </span>
            ))}
          </p>
        </div>
      )}
    </>
  );
}
