import { z } from 'zod';
import type { FileChange } from '../../../shared/approval.ts';
import type { ToolKind } from '../../../shared/event.ts';
import { type Files, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { describeChange } from '../file-change.ts';

export interface Tool {
  name: string;
  args: Record<string, unknown>;
}

/** The file tools and their arguments were renamed in 1.5; both sets are in use. */
const KINDS: [ToolKind, RegExp][] = [
  ['run', /^run_command$/],
  ['read', /^(read_file|view_file|list_dir)$/],
  ['edit', /^(write_file|edit_file|write_to_file|(multi_)?replace_file_content)$/],
  ['search', /^(find_by_name|grep_search)$/],
  ['fetch', /^(search_web|read_url_content)$/],
  ['agent', /^invoke_subagent$/],
];
const PATH_KEYS = ['Path', 'TargetFile', 'AbsolutePath', 'DirectoryPath', 'SearchDirectory', 'SearchPath'];

const Replacement = z.union([
  z.object({ Target: z.string(), Replacement: z.string() }).transform((it) => [it.Target, it.Replacement] as const),
  z
    .object({ TargetContent: z.string(), ReplacementContent: z.string() })
    .transform((it) => [it.TargetContent, it.ReplacementContent] as const),
]);

export function textArg({ args }: Tool, ...keys: string[]): string | undefined {
  return keys.map((key) => args[key]).find((value) => typeof value === 'string');
}

export function kindOf({ name }: Tool): ToolKind {
  return KINDS.find(([, names]) => names.test(name))?.[0] ?? 'tool';
}

export function titleOf(tool: Tool): string {
  return (
    textArg(tool, 'CommandLine', 'Query', 'Pattern', 'query', 'Url', 'Role', 'ToolName', ...PATH_KEYS) || tool.name
  );
}

/** What rules can know a tool by. */
export function namesOf(tool: Tool): { mcp?: { server: string; tool: string }; url?: string } {
  if (tool.name === 'read_url_content') return { url: textArg(tool, 'Url') };
  const [server, name] = [textArg(tool, 'ServerName'), textArg(tool, 'ToolName')];
  return tool.name === 'call_mcp_tool' && server && name ? { mcp: { server, tool: name } } : {};
}

/** `undefined` where it is not known how `agy` reads the arguments: several paths, `~`, a URL, or `..` after a link. */
export function pathOf(tool: Tool, cwd: string): string | undefined {
  const [path, other] = new Set(PATH_KEYS.flatMap((key) => textArg(tool, key) ?? []));
  return path === undefined || other !== undefined || /^(~|file:)|[\\/]\.\.([\\/]|$)/.test(path)
    ? undefined
    : pathStyle(cwd).resolve(cwd, path);
}

/** What an edit that has not yet run would do, or `undefined` where that cannot be told exactly. */
export async function changesOf(files: Files, tool: Tool, cwd: string): Promise<FileChange[] | undefined> {
  const path = kindOf(tool) === 'edit' ? pathOf(tool, cwd) : undefined;
  const before = path && (await readText(files, path));
  if (path === undefined || before === undefined) return undefined;
  const after = tool.name.startsWith('write') ? textArg(tool, 'Content', 'CodeContent') : replaced(tool, before ?? '');
  return after === undefined ? undefined : [describeChange(path, before, after)];
}

/** An edit as its arguments alone tell it, for when the file as it was can no longer be read. */
export function statedChanges(tool: Tool, cwd: string): FileChange[] | undefined {
  const path = kindOf(tool) === 'edit' ? pathOf(tool, cwd) : undefined;
  const after = textArg(tool, 'Content', 'CodeContent', 'Replacement', 'ReplacementContent');
  if (path === undefined || after === undefined) return undefined;
  return [describeChange(path, textArg(tool, 'Target', 'TargetContent') ?? null, after)];
}

function replaced({ args }: Tool, before: string): string | undefined {
  const replacements = Replacement.array().safeParse(args.ReplacementChunks ?? [args]).data;
  return replacements?.reduce<string | undefined>((text, [from, to]) => {
    const parts = from === '' ? [] : (text?.split(from) ?? []);
    return parts.length === 2 ? parts.join(to) : undefined;
  }, before);
}
