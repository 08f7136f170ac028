import type { ReactNode } from 'react';
import { UsageDimension, type UsageRow } from '../../shared/history.ts';
import { formatEstimate, totalTokens } from '../../shared/usage.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useProviders } from '../stores/providers.ts';
import { folderName, formatCount } from '../ui/format.ts';
import { ErrorText } from '../ui/text.tsx';
import { toHistoryFilter } from './filters.ts';
import { useHistory } from './store.ts';
import { UsageChart } from './usage-chart.tsx';
import { sharesBy, sumOf } from './usage-sums.ts';
import { type UsageLine, UsageTable } from './usage-table.tsx';

const CARD = 'rounded-lg border bg-panel px-3.5 py-3';
/** By a provider's place in the list of all, so that a filter does not change its colour. */
const COLOURS = ['bg-busy', 'bg-[#dd8452]', 'bg-[#9b7be0]', 'bg-good', 'bg-[#d670ad]', 'bg-[#2fa8b8]'];

function Totals({ rows }: { rows: UsageRow[] }): ReactNode {
  const usage = sumOf(rows);
  const { unpricedTokens = 0, approximatedTokens = 0 } = usage;
  const caveats = [
    approximatedTokens > 0 && `${formatCount(approximatedTokens)} tokens take an older model’s`,
    unpricedTokens > 0 && `${formatCount(unpricedTokens)} tokens have none`,
  ].filter(Boolean);
  const tiles = [
    ['Tokens', formatCount(totalTokens(usage)), 'Input and output'],
    ['Input', formatCount(usage.inputTokens), `${formatCount(usage.cachedTokens)} of it cached`],
    ['Output', formatCount(usage.outputTokens), `${formatCount(usage.reasoningTokens)} of it reasoning`],
    [
      'Estimated cost',
      formatEstimate(usage) ?? 'Unknown',
      caveats.length > 0 ? `At list prices. ${caveats.join(', and ')}` : 'At list prices, whatever your plan',
    ],
  ];
  return (
    <dl className="grid grid-cols-4 gap-2">
      {tiles.map(([name, figure, note]) => (
        <div key={name} className={CARD}>
          <dt className="text-xs font-medium text-muted">{name}</dt>
          <dd className="text-2xl font-semibold">{figure}</dd>
          <dd className="text-xs text-muted">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

export function UsagePage(): ReactNode {
  const filter = toHistoryFilter(useHistory(({ filters }) => filters));
  const known = useProviders(({ list }) => list);
  const { value: rows, error } = useFetched(
    filter,
    (asked) => call('history.usage', { ...asked, by: UsageDimension.options }),
    { topic: 'history' },
  );
  if (!rows) return error ? <ErrorText>{error}</ErrorText> : <p className="py-20 text-center text-muted">Adding up…</p>;
  if (rows.length === 0) {
    const isFiltered = Object.values(filter).some(Boolean);
    return (
      <p className="py-20 text-center text-muted">
        No tokens are recorded {isFiltered ? 'under these filters' : 'yet'}.
      </p>
    );
  }

  const linesBy = (dimension: UsageDimension, describe: (name: string) => string = String): UsageLine[] =>
    sharesBy(rows, dimension).map(({ name, usage }) => ({
      key: name ?? '',
      label: name === null ? 'Not recorded' : describe(name),
      usage,
    }));
  const providers = linesBy('provider').map((line) => {
    const place = known.findIndex(({ id }) => id === line.key);
    return { ...line, label: known[place]?.label ?? line.label, colour: COLOURS[place] ?? 'bg-muted' };
  });
  const tables = { Provider: providers, Model: linesBy('model'), Project: linesBy('project', folderName) };
  return (
    <div className="space-y-2">
      <Totals rows={rows} />
      <div className={CARD}>
        <UsageChart rows={rows} providers={providers} />
      </div>
      <div className="grid grid-cols-3 gap-2">
        {Object.entries(tables).map(([heading, lines]) => (
          <div key={heading} className={CARD}>
            <UsageTable heading={heading} lines={lines} />
          </div>
        ))}
      </div>
    </div>
  );
}
