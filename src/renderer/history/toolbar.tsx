import { Tabs } from '@base-ui/react/tabs';
import { Search } from 'lucide-react';
import type { KeyboardEvent, ReactNode, RefObject } from 'react';
import type { Facet } from '../../shared/history.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useProviders } from '../stores/providers.ts';
import { Button } from '../ui/button.tsx';
import { folderName } from '../ui/format.ts';
import { type Filters, PERIODS, toHistoryFilter } from './filters.ts';
import { narrow, useHistory } from './store.ts';

const CONTROL = 'field h-7.5 py-0';

interface FacetSelectProps<Value extends string> {
  name: 'provider' | 'project' | 'status';
  facets: Facet<Value>[] | undefined;
  value: Value | undefined;
  describe(value: Value): string;
}

function FacetSelect<Value extends string>({ name, facets = [], value, describe }: FacetSelectProps<Value>): ReactNode {
  const isOffered = value === undefined || facets.some((facet) => facet.value === value);
  return (
    <select
      aria-label={name.replace(/^./, (letter) => letter.toUpperCase())}
      title={value}
      className={`${CONTROL} w-29 truncate px-1.5 xl:w-36 ${value ? 'border-busy' : 'text-muted'}`}
      value={value ?? ''}
      onChange={({ target }) => narrow({ [name]: target.value || undefined })}
    >
      <option value="">Any {name}</option>
      {(isOffered ? facets : [...facets, { value, count: 0 }]).map((facet) => (
        <option key={facet.value} value={facet.value}>
          {describe(facet.value)} ({facet.count.toLocaleString('en')})
        </option>
      ))}
    </select>
  );
}

function DateField({ name, value = '' }: { name: 'from' | 'to'; value?: string }): ReactNode {
  return (
    <label className="flex items-center gap-2 text-muted">
      {name === 'from' ? 'From' : 'To'}
      <input
        type="date"
        max="9999-12-31"
        className={`${CONTROL} w-36 text-ink`}
        value={value}
        onChange={({ target }) => narrow({ [name]: target.value || undefined })}
      />
    </label>
  );
}

interface ToolbarProps {
  box: RefObject<HTMLInputElement | null>;
  /** Gets the keys that move through the list, so that the hands can stay on the search box. */
  onKeyDown(event: KeyboardEvent): void;
}

export function Toolbar({ box, onKeyDown }: ToolbarProps): ReactNode {
  const query = useHistory((state) => state.query);
  const filters = useHistory((state) => state.filters);
  const providers = useProviders(({ list }) => list);
  const { value: facets } = useFetched(toHistoryFilter(filters), (filter) => call('history.facets', filter), {
    topic: 'history',
  });
  const names = Map.groupBy(facets?.projects ?? [], ({ value }) => folderName(value));
  const { provider, project, status, period } = filters;
  return (
    <div className="flex flex-wrap items-center justify-end gap-2 border-b p-2">
      <Tabs.List className="flex gap-1">
        {['Conversations', 'Usage'].map((page) => (
          <Tabs.Tab
            key={page}
            value={page}
            className="rounded-md px-2.5 py-1 text-muted hover:text-ink aria-selected:bg-raised aria-selected:text-ink"
          >
            {page}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <div className="relative min-w-40 flex-1">
        <Search size={14} className="pointer-events-none absolute top-2 left-2.5 text-muted" />
        <input
          ref={box}
          type="search"
          aria-label="Search history"
          placeholder="Search words, a “phrase” or a #run"
          maxLength={1000}
          spellCheck={false}
          className={`${CONTROL} pl-8 text-ellipsis`}
          value={query}
          onKeyDown={onKeyDown}
          onChange={({ target }) => useHistory.setState({ query: target.value, page: 'Conversations' })}
        />
      </div>
      <FacetSelect
        name="provider"
        facets={facets?.providers}
        value={provider}
        describe={(id) => providers.find((each) => each.id === id)?.label ?? id}
      />
      <FacetSelect
        name="project"
        facets={facets?.projects}
        value={project}
        describe={(path) => (names.get(folderName(path))?.[1] ? path : folderName(path))}
      />
      <FacetSelect name="status" facets={facets?.statuses} value={status} describe={(each) => STATUS_LABELS[each]} />
      <select
        aria-label="Date"
        className={`${CONTROL} w-29 truncate px-1.5 xl:w-36 ${period ? 'border-busy' : 'text-muted'}`}
        value={period ?? ''}
        onChange={({ target }) => narrow({ period: (target.value || undefined) as Filters['period'] })}
      >
        {(['', '1', '7', '30', 'dates'] as const).map((value) => (
          <option key={value} value={value}>
            {PERIODS[value]}
          </option>
        ))}
      </select>
      {period === 'dates' && (
        <>
          <DateField name="from" value={filters.from} />
          <DateField name="to" value={filters.to} />
        </>
      )}
      {(provider || project || status || period) && (
        <Button look="quiet" onClick={() => useHistory.setState({ filters: {} })}>
          Clear filters
        </Button>
      )}
    </div>
  );
}
