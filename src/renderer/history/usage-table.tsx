import { type ReactNode, useState } from 'react';
import { formatEstimate, totalTokens, type Usage } from '../../shared/usage.ts';
import { Button } from '../ui/button.tsx';
import { formatCount } from '../ui/format.ts';

const SHOWN = 8;

export interface UsageLine {
  key: string;
  label: string;
  usage: Usage;
  /** A class for its bar. */
  colour?: string;
}

export function UsageTable({ heading, lines }: { heading: string; lines: UsageLine[] }): ReactNode {
  const [all, setAll] = useState(false);
  const most = Math.max(1, ...lines.map(({ usage }) => totalTokens(usage)));
  return (
    <div>
      <table aria-label={`Tokens by ${heading.toLowerCase()}`} className="w-full table-fixed [&_td]:tabular-nums">
        <thead>
          <tr className="text-right text-xs text-muted *:pb-1 *:font-medium">
            <th className="text-left">{heading}</th>
            <th className="w-16">Tokens</th>
            <th className="w-20">Est. cost</th>
          </tr>
        </thead>
        <tbody>
          {lines.slice(0, all ? undefined : SHOWN).map(({ key, label, usage, colour = 'bg-muted' }) => (
            <tr key={key} className="text-right align-top *:py-1">
              <th scope="row" className="text-left font-normal">
                <p className="truncate" title={key}>
                  {label}
                </p>
                <div
                  className={`mt-0.5 h-1 min-w-1 rounded-full ${colour}`}
                  style={{ width: `${(totalTokens(usage) / most) * 100}%` }}
                />
              </th>
              <td title={totalTokens(usage).toLocaleString('en')}>{formatCount(totalTokens(usage))}</td>
              <td className="text-muted">{formatEstimate(usage) ?? <span title="No price is known">–</span>}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {lines.length > SHOWN && (
        <Button look="quiet" className="-ml-1.5 text-xs" onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${lines.length}`}
        </Button>
      )}
    </div>
  );
}
