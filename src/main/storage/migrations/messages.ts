const OF_A_RUN = 'run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE';

export const ADD_MESSAGES = `
  CREATE TABLE messages (id TEXT PRIMARY KEY, ${OF_A_RUN}, parts TEXT NOT NULL);
  CREATE INDEX messages_by_run ON messages (run_id);
  CREATE TABLE past_turns (${OF_A_RUN}, seq INTEGER NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run_id, seq));
  CREATE TABLE told (${OF_A_RUN}, caller TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (run_id, caller));
  UPDATE runs SET data = json_set(data, '$.messages', json('[]'));
`;
