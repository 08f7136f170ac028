import { ADD_MESSAGES } from './messages.ts';

export const ADD_WARNINGS = `UPDATE runs SET data = json_set(data, '$.warnings', json('[]')); ${ADD_MESSAGES}`;
