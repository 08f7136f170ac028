import { useEffect, useRef, useState } from 'react';
import { runPaneKey, usePanes } from '../../stores/panes.ts';
import { isAtWork, membersOf, type RunNode, type Standing, standingOf } from './run-tree.ts';

/** A pointer that has rested this long is aiming at nothing. */
const AIMING_MS = 1500;

interface SteadyPlaces {
  stand(node: RunNode): Standing;
  onPointerMove(): void;
}

/** Keeps rows from moving by themselves under a moving pointer, and the row that is being read from leaving as it is read. */
export function useSteadyPlaces(families: RunNode[]): SteadyPlaces {
  const selected = usePanes((state) => state.selected);
  const [isAiming, setAiming] = useState(false);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const shown = useRef(new Map<number, Standing>());

  function stand(node: RunNode): Standing {
    const [before, now] = [shown.current.get(node.run.id), standingOf(node)];
    const isRefiled = [before?.section, now.section].some((section) => section === 'archived' || section === 'pinned');
    if (before === undefined || isRefiled) return now;
    const isBeingRead = before.section === 'unread' && membersOf(node).some(({ id }) => runPaneKey(id) === selected);
    return isAiming || (isBeingRead && !isAtWork(node)) ? before : now;
  }

  useEffect(() => {
    shown.current = new Map(families.map((node) => [node.run.id, stand(node)]));
  });
  useEffect(() => () => clearTimeout(timer.current), []);

  function onPointerMove(): void {
    setAiming(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(setAiming, AIMING_MS, false);
  }
  return { stand, onPointerMove };
}
