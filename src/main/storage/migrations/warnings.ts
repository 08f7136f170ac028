export const ADD_WARNINGS = `UPDATE runs SET data = json_set(data, '$.warnings', json('[]'))`;
