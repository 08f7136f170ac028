import picomatch from 'picomatch';
import { z } from 'zod';
import { oneLine } from '../../../shared/text.ts';
import { type Files, readText } from '../../machines/machine.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { parseFrontMatter } from '../front-matter.ts';
import { projectInstructions } from '../project-instructions.ts';
import type { SessionContext } from '../provider.ts';
import { foldersOfProject } from '../repository.ts';
import { presentInProject } from '../untrusted.ts';
import { limitsIn, settingAt } from './project-limits.ts';
import { Fields, type SettingsFiles } from './settings-files.ts';

const MAIN_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
const NESTED_FILES =
  'A folder of the project may have a CLAUDE.md of its own. Read that before you work in the folder.';
const MAX_LISTED = 200;

const Texts = z.union([z.string().transform((one) => [one]), z.array(z.string())]).catch([]);

/** What the CLI leaves out along with a project's settings, though it is only text: instructions, rules and skills. */
export async function plainInstructions({ cli, cwd }: SessionContext, settings: SettingsFiles): Promise<string> {
  const { dirname, basename, join, relative } = pathStyle(cwd);
  const all = [settings.user, ...settings.project];
  const files = without(cli.machine.files, Texts.parse(limitsIn(all).claudeMdExcludes));
  const folders = await foldersOfProject(files, { cwd, home: cli.home });
  const [root = cwd] = folders;

  async function find(under: string, pattern: string): Promise<{ path: string; name: string; header: Fields }[]> {
    const found = await Promise.all(
      folders.map(async (folder) => {
        const place = await files.realPath(join(folder, under));
        const paths = place && isInside(place, root) ? await files.glob(join(folder, under), pattern) : [];
        return paths.slice(0, MAX_LISTED).map((path) => ({ path, name: relative(folder, path) }));
      }),
    );
    const read = await Promise.all(found.flat().map(({ path }) => headerOf(files, path, root)));
    return found.flat().flatMap((file, index) => (read[index] ? { ...file, header: read[index] } : []));
  }

  const [rules, skills] = await Promise.all([find('.claude/rules', '**/*.md'), find('.claude/skills', '*/SKILL.md')]);
  const always = rules.filter(({ header }) => Texts.parse(header.paths).length === 0);
  const main = (await presentInProject({ cli, cwd }, MAIN_FILES)).length > 0 ? MAIN_FILES : ['AGENTS.md'];
  const text = await projectInstructions(files, { cwd, home: cli.home }, [...main, ...always.map(({ name }) => name)]);

  const scoped = rules
    .filter((rule) => !always.includes(rule))
    .map(({ path, header }) => `- ${path}: ${oneLine(Texts.parse(header.paths).join(', '), 500)}`);
  const isOff = (name: string): boolean =>
    all.some(({ values }) => {
      const override = Fields.parse(values.skillOverrides)[name];
      const isDenied = Texts.parse(settingAt(values, 'permissions.deny')).some(
        (rule) => rule === 'Skill' || rule.replace(/[ :]\*\)$/, ')') === `Skill(${name})`,
      );
      return isDenied || override === 'off' || override === 'user-invocable-only';
    });
  const offered = skills
    .filter(({ path, header }) => header['disable-model-invocation'] !== true && !isOff(basename(dirname(path))))
    .map(({ path, header }) => `- ${path}: ${oneLine(Texts.parse(header.description).join(' '), 1024)}`);

  return [
    text && `${text}\n\n${NESTED_FILES}`,
    section('Project rules for some files. Read a rule before you work on files that it names.', scoped),
    section('Project skills. When one fits the task, read its file and follow it. The Skill tool lacks them.', offered),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function section(heading: string, lines: string[]): string {
  return lines.length > 0 ? `${heading}\n${lines.join('\n')}` : '';
}

/** Makes the files that match seem not to be there. */
function without(files: Files, patterns: string[]): Files {
  const isExcluded = picomatch(patterns, { dot: true });
  return { ...files, realPath: async (path) => (isExcluded(path.replaceAll('\\', '/')) ? null : files.realPath(path)) };
}

/** `null` for a file that is empty, or that a link has led out of the project. */
async function headerOf(files: Files, path: string, root: string): Promise<Fields | null> {
  const real = await files.realPath(path);
  const text = real && isInside(real, root) && (await readText(files, real));
  if (!text) return null;
  try {
    return Fields.parse(parseFrontMatter(text).header);
  } catch {
    // The CLI also takes a description that is no valid YAML, such as one with a colon in it.
    return { description: /^description:(.*)/m.exec(text)?.[1] };
  }
}

const ACTIVE_SETTINGS = {
  hooks: 'hooks',
  env: 'variables',
  apiKeyHelper: 'key helper',
  enabledPlugins: 'plugins',
  model: 'choice of model',
};
const ACTIVE_FILES: Record<string, string> = {
  '.mcp.json': 'MCP servers',
  '.claude/agents': 'agents',
  '.claude/commands': 'commands',
};

/** What the project has that only the CLI itself can load. */
export async function activeParts(context: SessionContext, { project }: SettingsFiles): Promise<string[]> {
  const isSet = (value: unknown): boolean => Boolean(value) && Object.keys(value as object).length > 0;
  const settings = Object.entries(ACTIVE_SETTINGS).filter(([key]) => project.some(({ values }) => isSet(values[key])));
  const present = await presentInProject(context, Object.keys(ACTIVE_FILES));
  return [...settings.map(([, part]) => part), ...present.flatMap((name) => ACTIVE_FILES[name] ?? [])];
}
