import { InvalidArgumentError } from 'commander';
import { stripControls } from '../shared/text.ts';

export interface JsonOption {
  json?: boolean;
}

/** An agent's text must not drive the user's terminal. */
export function print(text: string): void {
  console.log(stripControls(text));
}

/** JSON leaves C1 controls as they are, so they are escaped here. */
export function printJson(value: unknown, indent = 2): void {
  const escaped = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
  console.log(JSON.stringify(value, null, indent).replace(/[\x7f-\x9f]/g, escaped));
}

export function printTable(rows: string[][]): void {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = rows[0]?.map((_, column) => widthOf(column)) ?? [];
  for (const row of rows)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function warn(text: string): void {
  console.error(`belay: ${stripControls(text)}`);
}
