import type { Boundary } from './boundary.ts';

/**
 * What the model is told about its sandbox. `howToLeave` completes "To run a command outside the sandbox, …",
 * and is `null` where it cannot.
 */
export function sandboxInstructions({ writable, project }: Boundary, howToLeave: string | null): string {
  const writesProject = project.some((folder) => writable.includes(folder));
  const writes = writesProject
    ? "They may write the project's files and $TMPDIR, and may commit. Git's hooks and configuration, and the settings of agents, editors and shells, are read-only."
    : 'They may write only in $TMPDIR.';
  const facts = `Shell commands run in a sandbox. ${writes} Use $TMPDIR, never /tmp. Credentials and local services such as Docker are out of reach. A server that a command starts can be reached only from within that command.`;
  if (howToLeave === null) return `${facts} There is no network, and no way out: report what you could not do.`;
  return `${facts} To run a command outside the sandbox, ${howToLeave}; the user is then asked. Do that for a command that the sandbox blocked, for a server that the user or a later command must reach, and from the start for one that needs credentials, such as git push or gh. Send such a command alone, so that nothing is left half done.`;
}
