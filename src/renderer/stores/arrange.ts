/** Something that can have a pane. `key` is `KIND:ID`, such as `run:12`. */
export interface PaneCandidate {
  key: string;
  /** Whether there is something to watch: it has begun and not ended. */
  live: boolean;
  /** Whether it is live but between turns. */
  idle?: boolean;
  /** Whether it is live but held up until the person answers. */
  waiting?: boolean;
  /** Whether it has appeared since the grid was last arranged. */
  fresh: boolean;
}

/**
 * Picks the panes to show, from candidates listed oldest first. A pane keeps its place for as long as it can: the
 * selected one always gets a place, waiting ones come next, working ones take those of idle and ended ones, and an
 * ended one that has left stays away.
 */
export function arrange(shown: string[], candidates: PaneCandidate[], selected: string | null, room: number): string[] {
  const rank = ({ key, live, idle, waiting, fresh }: PaneCandidate): number => {
    if (key === selected) return 9;
    if (live) return (waiting ? 7 : idle ? 3 : 5) + Number(shown.includes(key));
    return fresh ? 2 : Number(shown.includes(key));
  };
  const chosen = new Set(
    [...candidates.filter(({ live }) => live), ...candidates.filter(({ live }) => !live).reverse()]
      .filter((candidate) => rank(candidate) > 0)
      .sort((a, b) => rank(b) - rank(a))
      .slice(0, room)
      .map(({ key }) => key),
  );
  const arriving = candidates.map(({ key }) => key).filter((key) => chosen.has(key) && !shown.includes(key));
  const inPlace = shown.flatMap((key) => (chosen.has(key) ? [key] : arriving.splice(0, 1)));
  return [...inPlace, ...arriving];
}
