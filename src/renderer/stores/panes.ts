import { create } from 'zustand';
import { hasEnded } from '../../shared/run.ts';
import { isAccountTerminal } from '../../shared/terminal.ts';
import { NO_RUN } from '../../shared/watched.ts';
import { call } from '../host/connection.ts';
import { moveFocus } from '../ui/focus.ts';
import { arrange, type PaneCandidate } from './arrange.ts';
import { showScreen } from './navigation.ts';
import { rememberRuns, useRuns } from './runs.ts';
import { terminalPaneKey, useTerminals } from './terminals.ts';
import { useWatched, watchedPaneKey } from './watched.ts';

interface PanesState {
  /** Keys of the panes in the grid, in reading order. */
  shown: string[];
  selected: string | null;
  /** Whether the selected pane fills the grid. */
  zoomed: boolean;
  /** How many panes fit. It is 0 until the grid has been measured. */
  room: number;
  /** Live panes for which there is no room. */
  hidden: number;
}

export const usePanes = create<PanesState>(() => ({
  shown: [],
  selected: null,
  zoomed: false,
  room: 0,
  hidden: 0,
}));

export function runPaneKey(id: number): string {
  return `run:${id}`;
}

/** Everything that could have a pane. Another kind of pane adds its own here. */
function openPanes(selected: string | null): Omit<PaneCandidate, 'fresh'>[] {
  const terminals = useTerminals.getState().list.filter((terminal) => !isAccountTerminal(terminal));
  const runs = [...useRuns.getState().byId.values()]
    .filter(({ id, closed, status }) => !closed || !hasEnded(status) || runPaneKey(id) === selected)
    .sort((a, b) => a.id - b.id)
    .map(({ id, status }) => ({
      key: runPaneKey(id),
      live: !hasEnded(status) && status !== 'queued',
      idle: status === 'idle',
    }));
  const watched = useWatched
    .getState()
    .list.map(({ id, status }) => ({ key: watchedPaneKey(id), live: true, idle: status === 'idle' }));
  return [...runs, ...watched, ...terminals.map(({ id, exit }) => ({ key: terminalPaneKey(id), live: !exit }))];
}

const arranged = new Set<string>();

export function rearrange(change: Partial<PanesState> = {}): void {
  const state = { ...usePanes.getState(), ...change };
  const candidates = openPanes(state.selected).map((pane) => ({ ...pane, fresh: !arranged.has(pane.key) }));
  if (state.room > 0) for (const { key } of candidates) arranged.add(key);
  const shown = arrange(state.shown, candidates, state.selected, state.room);
  usePanes.setState({
    ...state,
    shown: shown.join() === state.shown.join() ? state.shown : shown,
    hidden: candidates.filter(({ key, live }) => live && !shown.includes(key)).length,
  });
}

export function followPanes(): void {
  useTerminals.subscribe(({ list }, before) => list !== before.list && rearrange());
  useWatched.subscribe(({ list }, before) => {
    const isSelected = ({ id }: { id: number }): boolean => watchedPaneKey(id) === usePanes.getState().selected;
    rearrange(before.list.some(isSelected) && !list.some(isSelected) ? { selected: null, zoomed: false } : {});
  });
  useRuns.subscribe(({ byId }, before) => {
    const { selected } = usePanes.getState();
    const justClosed = [...byId.values()].some(
      ({ id, closed }) => closed && runPaneKey(id) === selected && before.byId.get(id)?.closed === false,
    );
    rearrange(justClosed ? { selected: null, zoomed: false } : {});
  });
}

export function selectPane(key: string): void {
  if (usePanes.getState().selected !== key) rearrange({ selected: key });
}

export function toggleZoom(key: string): void {
  rearrange({ selected: key, zoomed: !usePanes.getState().zoomed });
}

/** Leaves the focus where it is, since a program can ask for this while the person types. */
export async function revealRun(id: number): Promise<void> {
  // A watched conversation's card is in the inbox there.
  if (id === NO_RUN) return showScreen('agents');
  if (!useRuns.getState().byId.has(id)) rememberRuns([await call('runs.get', { id })]);
  selectPane(runPaneKey(id));
  showScreen('agents');
}

export function messageBoxId(runId: number): string {
  return `message-box-${runId}`;
}

/** Takes the person to a run, keyboard and all: what they type next is meant for it. */
export async function showRun(id: number): Promise<void> {
  moveFocus(`#${messageBoxId(id)}`);
  await revealRun(id);
}

export function showWatched(id: number): void {
  selectPane(watchedPaneKey(id));
  showScreen('agents');
}

export async function closeRun(id: number): Promise<void> {
  await call('runs.close', { id });
  if (usePanes.getState().selected === runPaneKey(id)) rearrange({ selected: null, zoomed: false });
}
