const caller = (kind: string, name: string): string =>
  `json_object('id', '${kind}', 'kind', '${kind}', 'name', ${name})`;

/**
 * Records as data who closed each card and who started each run, from the texts that were all there was. A run that
 * asked for wider access before its first turn was not the window's, whatever its client called itself.
 */
export const ADD_CALLERS = `
  ALTER TABLE approvals ADD COLUMN decider TEXT;
  UPDATE approvals SET decider = CASE
    WHEN decided_by = 'you (window)' THEN ${caller('window', "'you'")}
    WHEN decided_by = 'you (terminal)' THEN ${caller('terminal', "'terminal'")}
    WHEN decided_by GLOB 'rule [0-9]*' THEN json_object('kind', 'rule', 'ruleId', CAST(substr(decided_by, 6) AS INTEGER))
    ELSE json_object('kind', 'belay')
  END WHERE decided_at IS NOT NULL;

  UPDATE events SET data = json_set(data, '$.decider', json(approvals.decider))
  FROM approvals
  WHERE events.data LIKE '%"decision"%' AND events.data ->> '$.type' = 'decision'
    AND approvals.id = events.data ->> '$.approvalId' AND approvals.decider IS NOT NULL;

  UPDATE runs SET data = json_set(data, '$.starter', CASE
    WHEN data ->> '$.startedBy' = 'you'
      AND (data ->> '$.progress.turns' > 0 OR id NOT IN (SELECT run_id FROM approvals WHERE kind = 'access'))
      THEN ${caller('window', "'you'")}
    WHEN parent_id IS NOT NULL
      THEN json_object('id', 'run ' || parent_id, 'kind', 'run', 'name', data ->> '$.startedBy', 'runId', parent_id)
    WHEN data ->> '$.startedBy' = 'terminal' THEN ${caller('terminal', "'terminal'")}
    WHEN data ->> '$.startedBy' = 'Paperclip' THEN ${caller('paperclip', "'Paperclip'")}
    ELSE ${caller('mcp', "data ->> '$.startedBy'")}
  END);
`;
