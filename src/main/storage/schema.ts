import type { Migration } from './database.ts';
import { ADD_ATTACHMENTS } from './migrations/attachments.ts';
import { ADD_CALLERS } from './migrations/callers.ts';
import { FIRST_FORMAT } from './migrations/first-format.ts';
import { ADD_LIST_INDEXES } from './migrations/list-indexes.ts';
import { ADD_MESSAGES } from './migrations/messages.ts';
import { ADD_PROJECTS } from './migrations/projects.ts';
import { ADD_RUN_VARIABLES } from './migrations/run-variables.ts';
import { ADD_UNDOS } from './migrations/undos.ts';
import { ADD_WARNINGS } from './migrations/warnings.ts';

/** The migrations of `belay.db`, oldest first. */
export const MIGRATIONS: readonly Migration[] = [
  FIRST_FORMAT,
  ADD_WARNINGS,
  ADD_CALLERS,
  ADD_PROJECTS,
  ADD_RUN_VARIABLES,
  ADD_MESSAGES,
  ADD_UNDOS,
  ADD_ATTACHMENTS,
  ADD_LIST_INDEXES,
];
