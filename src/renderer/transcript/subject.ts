import { createContext } from 'react';

/** What the rows of a transcript can act on. */
export interface Subject {
  /** Set in a run's own transcript, whose turns can be rewound and forked. */
  runId?: number;
  /** Where its relative paths lead. Unset if that is not on this computer. */
  folder?: string;
}

export const SubjectContext = createContext<Subject>({});
