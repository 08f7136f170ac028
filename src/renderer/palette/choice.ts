import type { ReactNode } from 'react';

export interface Choice {
  label: string;
  /** Shown after the label, and searched too. */
  detail?: string;
  mark?: ReactNode;
  keys?: string;
  isDestructive?: boolean;
  /** Listed only once something is typed, as the many options of a select are. */
  isTuckedAway?: boolean;
  choose(): void;
}
