import { create } from 'zustand';
import { usePanes } from '../stores/panes.ts';

/** As the address's fragment has it, so that the phone's own Back works. */
export type Route = 'inbox' | 'agents' | 'new' | 'device' | `run=${number}` | `card=${number}`;

export const useRoute = create<{ name: string; value: string }>(() => ({ name: '', value: '' }));

function readRoute(): void {
  const [name = '', value = ''] = location.hash.slice(1).split('=');
  useRoute.setState({ name, value });
}

/** A tab takes the place of the last, and anything else goes on top of it. */
export function goTo(route: Route, how: 'push' | 'replace' = 'push'): void {
  if (how === 'push') history.pushState('pushed', '', `#${route}`);
  else history.replaceState(history.state, '', `#${route}`);
  readRoute();
}

export function goBack(): void {
  if (history.state === 'pushed') history.back();
  else goTo('agents', 'replace');
}

export function followRoute(): void {
  readRoute();
  addEventListener('popstate', readRoute);
  navigator.serviceWorker?.addEventListener('message', ({ data }) => goTo(`card=${Number(data)}`, 'replace'));
  // The window's rows and cards show a run by selecting its pane.
  usePanes.subscribe(({ selected }) => {
    if (selected === null) return;
    usePanes.setState({ selected: null });
    const route = `run=${Number(selected.replace('run:', ''))}` as const;
    if (location.hash !== `#${route}`) goTo(route);
  });
}
