/** One line of the report: a ratio of two things measured in the same run. */
export interface Figure {
  measure: string;
  beside: string;
  /** Such as `41 ms / 29 ms`. */
  detail: string;
  ratio: number;
  target: { atMost: number } | { atLeast: number };
}

export function median(values: number[]) {
  return percentile(values, 0.5);
}

export function percentile(values: number[], fraction: number) {
  return values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * fraction)] as number;
}

export async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes turns between the subjects, so that outside load falls on all alike. The first round only warms up. */
export async function interleavedMedians<Name extends string>(
  rounds: number,
  subjects: Record<Name, () => Promise<number>>,
) {
  const entries = Object.entries(subjects) as [Name, () => Promise<number>][];
  const samples = new Map(entries.map(([name]) => [name, [] as number[]]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, sample] of entries) samples.get(name)?.push(await sample());
  }
  return Object.fromEntries([...samples].map(([name, values]) => [name, median(values.slice(1))])) as Record<
    Name,
    number
  >;
}

export function ratioOf(ours: number, theirs: number, unit = 'ms'): Pick<Figure, 'detail' | 'ratio'> {
  return { detail: `${Number(ours.toPrecision(3))} / ${Number(theirs.toPrecision(3))} ${unit}`, ratio: ours / theirs };
}
