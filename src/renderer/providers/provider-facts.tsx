import { type ReactNode, useState } from 'react';
import { describeAccess } from '../../shared/access.ts';
import type { ModelInfo, ProviderInfo, ProviderStatus, QuotaWindow } from '../../shared/provider.ts';
import { Button } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { Moment } from '../ui/time.tsx';
import { PathOverride } from './path-override.tsx';

const FIRST_MODELS = 8;

/** Hints put commands between backticks. One click selects a command, for copying. */
export function WithCode({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="rounded bg-raised px-1 text-xs text-ink select-all">
        {part}
      </code>
    ),
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="text-muted">{name}</dt>
      <dd className="min-w-0 wrap-anywhere">{children}</dd>
    </>
  );
}

function Models({ models }: { models: ModelInfo[] }): ReactNode {
  const [all, setAll] = useState(false);
  const shown = all ? models : models.toSorted((a, b) => +b.isDefault - +a.isDefault).slice(0, FIRST_MODELS);
  return (
    <div className="flex flex-wrap items-center gap-1 text-xs">
      {shown.map(({ id, label, efforts, isDefault }) => (
        <span key={id} title={dotted(id, efforts.join(', '))} className="rounded bg-raised px-1.5 py-0.5">
          {label}
          {isDefault && !/default/i.test(label) && ' (default)'}
        </span>
      ))}
      {models.length > FIRST_MODELS && (
        <Button look="quiet" onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${models.length}`}
        </Button>
      )}
    </div>
  );
}

function Quota({ label, usedPercent, resetsAt }: QuotaWindow): ReactNode {
  return (
    <div className="flex items-center gap-2">
      <span className="h-1.5 w-28 shrink-0 overflow-hidden rounded-full bg-edge">
        <span
          className={`block h-full ${usedPercent >= 90 ? 'bg-bad' : 'bg-busy'}`}
          style={{ width: `${usedPercent}%` }}
        />
      </span>
      {`${Math.round(usedPercent)}% of ${label} limit`}
      {resetsAt !== null && (
        <span className="text-muted">
          resets <Moment at={resetsAt} />
        </span>
      )}
    </div>
  );
}

/** Levels that are refused for one reason share a line. */
function AccessLevels({ levels }: { levels: ProviderInfo['access'] }): ReactNode {
  const groups = [...Map.groupBy(levels, ({ refusal }) => refusal)].sort(([a], [b]) => +(a !== null) - +(b !== null));
  if (levels.every(({ refusal }) => refusal === null)) return 'Every level';
  return groups.map(([refusal, group]) => {
    const names = dotted(...group.map(({ access }) => describeAccess(access)));
    return refusal === null ? (
      <p key="offered">{names}</p>
    ) : (
      <p key={refusal} className="text-muted">
        Refuses “{names}”: <WithCode text={refusal} />
      </p>
    );
  });
}

function describeSignIn({ signedIn }: ProviderStatus): string {
  if (signedIn === null) return 'Unknown: the CLI does not tell until a run starts';
  return signedIn ? 'Signed in' : 'Signed out';
}

/** A provider on one machine. */
export interface ProviderView {
  info: ProviderInfo;
  status: ProviderStatus | undefined;
  target: string | undefined;
}

export function ProviderFacts({ info, status, target }: ProviderView): ReactNode {
  return (
    <dl className="grid grid-cols-[6rem_1fr] items-baseline gap-x-3 gap-y-1.5">
      {status?.supported && !status.problem && <Fact name="Account">{describeSignIn(status)}</Fact>}
      {status?.payer && (
        <Fact name="Paid for by">
          <WithCode text={status.payer} />
        </Fact>
      )}
      {status && status.quota.length > 0 && (
        <Fact name="Quota">
          {status.quota.map((window) => (
            <Quota key={window.label} {...window} />
          ))}
        </Fact>
      )}
      {status && status.models.length > 0 && (
        <Fact name="Models">
          <Models models={status.models} />
        </Fact>
      )}
      {status?.installed !== false && (
        <Fact name="Access">
          <AccessLevels levels={info.access} />
        </Fact>
      )}
      {status?.version && (
        <Fact name="Version">
          {status.version}
          <span className="text-muted">
            {` · ${status.supported ? 'supported' : 'not supported'}, Belay needs ${info.minVersion} or later`}
          </span>
        </Fact>
      )}
      <Fact name="Path">
        <PathOverride provider={info.id} status={status} target={target} />
      </Fact>
    </dl>
  );
}
