export const ADD_RUN_VARIABLES = `
  CREATE TABLE run_variables (run_id INTEGER PRIMARY KEY, sealed BLOB NOT NULL);
  CREATE TRIGGER forget_run_variables AFTER DELETE ON runs BEGIN
    DELETE FROM run_variables WHERE run_id = old.id;
  END;
`;
