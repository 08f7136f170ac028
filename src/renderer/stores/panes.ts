import { create } from 'zustand';
import type { RunSummary } from '../../shared/run.ts';
import { hasEnded } from '../../shared/run-status.ts';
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

export function selectedRun(): RunSummary | undefined {
  const [kind, id] = usePanes.getState().selected?.split(':') ?? [];
  return kind === 'run' ? useRuns.getState().byId.get(Number(id)) : undefined;
}

export function deselectRuns(ids: number[]): void {
  if (ids.some((id) => runPaneKey(id) === usePanes.getState().selected)) rearrange({ selected: null, zoomed: false });
}

/** Everything that could have a pane. Another kind of pane adds its own here. */
export function openPanes(selected: string | null): Omit<PaneCandidate, 'fresh'>[] {
  const terminals = useTerminals.getState().list.filter((terminal) => !isAccountTerminal(terminal));
  const runs = [...useRuns.getState().byId.values()]
    .filter(({ id, closed, status }) => !closed || !hasEnded(status) || runPaneKey(id) === selected)
    .sort((a, b) => a.id - b.id)
    .map(({ id, status }) => ({
      key: runPaneKey(id),
      live: !hasEnded(status) && status !== 'queued',
      idle: status === 'idle',
      waiting: status === 'waiting',
    }));
  const watched = useWatched.getState().list.map(({ id, status }) => ({
    key: watchedPaneKey(id),
    live: true,
    idle: status === 'idle',
    waiting: status === 'waiting',
  }));
  return [...runs, ...watched, ...terminals.map(({ id, exit }) => ({ key: terminalPaneKey(id), live: !exit }))];
}

/** To open a pane takes several frames, which the card of the run that it is for should not wait for. */
const CARD_FIRST_MS = 50;

const arranged = new Set<string>();
let newestRunId = 0;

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
    // An old run that is only loaded, as by a search, is not fresh.
    for (const id of byId.keys()) if (id < newestRunId && !before.byId.has(id)) arranged.add(runPaneKey(id));
    for (const id of byId.keys()) newestRunId = Math.max(newestRunId, id);
    const was = [...before.byId.values()].find(({ id }) => runPaneKey(id) === usePanes.getState().selected);
    const now = was && byId.get(was.id);
    const hasLeft = was && (!now || (now.closed && !was.closed));
    const beginsToWait = ({ id, status }: RunSummary): boolean =>
      status === 'waiting' && before.byId.get(id)?.status === 'running';
    if (hasLeft) rearrange({ selected: null, zoomed: false });
    else if (byId.values().some(beginsToWait)) setTimeout(() => rearrange(), CARD_FIRST_MS);
    else rearrange();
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
  deselectRuns([id]);
}
