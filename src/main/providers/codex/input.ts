import { z } from 'zod';
import type { AgentCommand } from '../../../shared/conversation.ts';
import { FailureError } from '../../../shared/failure.ts';
import { attachmentsOf, commandOf, type Message, textOf } from '../../../shared/message.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { Connection } from './connection.ts';

const Skill = z.object({ name: z.string(), description: z.string(), path: z.string(), enabled: z.boolean() });
const SkillList = z.object({ data: z.array(z.object({ skills: z.array(Skill) })) });

async function readSkills(connection: Connection, cwd: string): Promise<z.infer<typeof Skill>[]> {
  const { data } = await connection.read('skills/list', { cwds: [cwd], forceReload: true }, SkillList);
  return data.flatMap(({ skills }) => skills).filter(({ enabled }) => enabled);
}

/** Codex's slash commands live in its terminal. Over the protocol it has only skills. */
export async function listSkills(cli: Cli, { cwd }: { cwd: string }): Promise<AgentCommand[]> {
  const connection = new Connection(cli);
  await connection.initialize();
  return (await readSkills(connection, cwd)).map(({ name, description }) => ({ name, description }));
}

/** Images go as data, since Codex may be on another machine. */
export function inputOf(message: Message): object[] {
  const text = textOf(message);
  return [
    ...(text ? [{ type: 'text', text }] : []),
    ...attachmentsOf(message).map(({ mediaType, content }) => ({
      type: 'image',
      url: `data:${mediaType};base64,${content}`,
    })),
  ];
}

/** For a message that holds a command. */
export async function skillInputOf(connection: Connection, cwd: string, message: Message): Promise<object[]> {
  const name = commandOf(message)?.name;
  const skill = (await readSkills(connection, cwd)).find((each) => each.name === name);
  if (!skill) throw new FailureError('unsupported', `Codex has no skill "${name}" in this folder.`);
  const text = textOf(message).replace(`/${name}`, () => `$${name}`);
  return [
    { type: 'text', text },
    { type: 'skill', name, path: skill.path },
  ];
}
