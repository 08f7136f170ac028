import { type Access, ASK_FIRST, describeAccess, isWithin } from '../../shared/access.ts';
import type { Settings } from '../../shared/settings.ts';
import { machineNames, targetNamed } from '../../shared/target.ts';
import { counted } from '../ui/format.ts';
import { ceilingRisk, TRUST_RISK } from '../ui/risks.ts';

/** What a person must agree to before a change is saved. */
export interface Consequence {
  question: string;
  /** What happens, with a count where there is something to count. */
  effect: string;
  risk?: string;
  /** The label of the button that agrees. */
  action: string;
  isDestructive?: boolean;
}

/** What only the host knows. */
export interface Counter {
  /** The conversations that History would delete under these settings. */
  doomed(settings: Settings): Promise<number>;
  /** The conversations in a folder, or in all for `*`. */
  conversationsIn(folder: string): Promise<number>;
  /** Names of the clients that are connected now. */
  clients: string[];
}

type Judge = (
  before: Settings,
  after: Settings,
  counter: Counter,
) => Promise<Consequence | undefined> | Consequence | undefined;

const FOR_GOOD = 'This cannot be undone for any that its CLI no longer has.';

const added = (before: string[] = [], after: string[] = []): string[] => after.filter((item) => !before.includes(item));
const listed = (items: string[], noun: string): string => `${counted(items.length, noun)}: ${items.join(', ')}`;
const entryOf = <Value>(table: Record<string, Value>, name: string): Value | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

const retention: Judge = async (before, after, counter) => {
  const days = after.historyRetentionDays;
  if (days === 0 || days >= (before.historyRetentionDays || Number.POSITIVE_INFINITY)) return undefined;
  const doomed = counted(await counter.doomed(after), 'conversation');
  return {
    question: `Forget conversations after ${counted(days, 'day')}?`,
    effect: `Belay deletes its copy of ${doomed} now, with their runs, and others as they reach that age.`,
    risk: FOR_GOOD,
    action: 'Delete older conversations',
    isDestructive: true,
  };
};

const exclusion: Judge = async (before, after, counter) => {
  const folders = added(before.historyExcludedFolders, after.historyExcludedFolders);
  if (folders.length === 0) return undefined;
  const doomed = counted(await counter.doomed(after), 'conversation');
  return {
    question: 'Leave this folder out of History?',
    effect: `Belay deletes its copy of the ${doomed} that began in or under ${folders.join(', ')}, and reads no new ones.`,
    risk: FOR_GOOD,
    action: 'Delete and leave out',
    isDestructive: true,
  };
};

const historyAccess: Judge = async (before, after, counter) => {
  for (const [client, granted] of Object.entries(after.historyAccess)) {
    const had = entryOf(before.historyAccess, client);
    const folders = had?.includes('*') ? [] : added(had, granted);
    if (folders.length === 0) continue;
    const everywhere = folders.includes('*');
    const counts = await Promise.all((everywhere ? ['*'] : folders).map((folder) => counter.conversationsIn(folder)));
    const readable = counted(
      counts.reduce((sum, count) => sum + count),
      'conversation',
    );
    return {
      question: `Open History to ${client === '*' ? 'every client' : client}?`,
      effect: `It can then read ${readable}, and all later ones, in ${everywhere ? 'every folder' : listed(folders, 'folder')}.`,
      risk: 'It can send them to its model.',
      action: 'Open History',
    };
  }
  return undefined;
};

function raisedLimit(who: string, access: Access, connected: string[]): Consequence {
  const now =
    connected.length === 0 ? 'No such client is connected now' : `Connected now: ${listed(connected, 'client')}`;
  return {
    question: `Raise the limit to “${describeAccess(access)}”?`,
    effect: `${who} can then start such agents with no card. ${now}.`,
    risk: ceilingRisk(access, who),
    action: 'Raise the limit',
  };
}

/** Removing a client's own limit also widens, where the general one is higher. */
const ceilings: Judge = (before, after, { clients }) => {
  if (!isWithin(after.ceiling, before.ceiling)) {
    const affected = clients.filter((name) => !entryOf(after.clientCeilings, name));
    return raisedLimit('Any IDE or script', after.ceiling, affected);
  }
  const limitOf = (name: string, settings: Settings): Access =>
    entryOf(settings.clientCeilings, name) ?? settings.ceiling;
  const raised = Object.keys({ ...before.clientCeilings, ...after.clientCeilings }).find(
    (name) => !isWithin(limitOf(name, after), limitOf(name, before)),
  );
  if (raised === undefined) return undefined;
  return raisedLimit(
    raised,
    limitOf(raised, after),
    clients.filter((name) => name === raised),
  );
};

/** Removing a project's level also widens, where the general limit or that of another project is higher. */
const projectLevels: Judge = (before, after) => {
  for (const folder of Object.keys({ ...before.projects, ...after.projects })) {
    const [was, is] = [entryOf(before.projects, folder)?.access, entryOf(after.projects, folder)?.access];
    if (!was && !is) continue;
    // A level is also the default, so it widens even where the general limit already allowed it.
    const others = [after.ceiling, ...Object.values(after.projects).flatMap(({ access }) => access ?? [])];
    const wider = (is ? [is] : others).find((level) => !isWithin(level, was ?? ASK_FIRST));
    if (!wider) continue;
    return {
      question: is ? `Make “${describeAccess(is)}” the level of this project?` : 'Remove the level of this project?',
      effect: is
        ? `Any IDE or script then starts such agents in ${folder} with no card, and by default.`
        : `The general limit, or the level of a project around it, then holds in ${folder}, and may be wider.`,
      risk: wider.sandbox === 'danger-full-access' ? ceilingRisk(wider, 'Any IDE or script') : undefined,
      action: is ? 'Set the level' : 'Remove the level',
    };
  }
  return undefined;
};

function trustedPlaces({ trustedFolders, targets }: Settings): string[] {
  const remote = machineNames(targets).flatMap(
    (name) => targetNamed(targets, name)?.trustedFolders.map((folder) => `${folder} on ${name}`) ?? [],
  );
  return [...trustedFolders, ...remote];
}

const trust: Judge = (before, after) => {
  const places = added(trustedPlaces(before), trustedPlaces(after));
  if (places.length === 0) return undefined;
  return {
    question: places.length === 1 ? 'Trust this folder?' : 'Trust these folders?',
    effect: `This trusts everything under ${listed(places, 'folder')}.`,
    risk: TRUST_RISK,
    action: 'Trust',
  };
};

function passedVariables({ passEnv, acpAgents }: Settings): string[] {
  const own = Object.entries(acpAgents).flatMap(([id, agent]) => agent.passEnv.map((name) => `${name} (to ${id})`));
  return [...passEnv, ...own];
}

const variables: Judge = (before, after) => {
  const names = added(passedVariables(before), passedVariables(after));
  if (names.length === 0) return undefined;
  return {
    question: 'Give agents more of your environment?',
    effect: `Agents then get the variables that match ${listed(names, 'name')}.`,
    risk: 'An agent can read their values, and send them to its model.',
    action: 'Pass them on',
  };
};

const terminalApprovals: Judge = (before, after) => {
  if (before.terminalApprovals || !after.terminalApprovals) return undefined;
  return {
    question: 'Let a terminal answer requests?',
    effect: '“belay approve” and “belay deny” can then answer every card.',
    risk: 'Any program that runs as you, outside Belay and a sandbox, could pose as you at a terminal and approve.',
    action: 'Allow it',
  };
};

const reading: Judge = (before, after) => {
  if (before.allowReading || !after.allowReading) return undefined;
  return {
    question: 'Let agents read without asking?',
    effect: 'Commands that only read inside a run’s folders then pass with no card, in every run.',
    risk: 'That includes files such as .env, unless a rule hides them.',
    action: 'Allow it',
  };
};

const allowRulesWhenWatching: Judge = (before, after) => {
  if (before.allowRulesWhenWatching || !after.allowRulesWhenWatching) return undefined;
  return {
    question: 'Let allow rules answer in your terminals?',
    effect: 'A watched CLI then goes ahead unasked with whatever one of your allow rules covers.',
    risk: 'That holds where its own settings would have asked you, unless they name the request.',
    action: 'Allow it',
  };
};

const JUDGES = [
  allowRulesWhenWatching,
  reading,
  retention,
  exclusion,
  historyAccess,
  ceilings,
  projectLevels,
  trust,
  variables,
  terminalApprovals,
];

/** For a change of one setting. `undefined` if it deletes nothing and widens nothing. */
export async function consequenceOf(
  before: Settings,
  after: Settings,
  counter: Counter,
): Promise<Consequence | undefined> {
  for (const judge of JUDGES) {
    const consequence = await judge(before, after, counter);
    if (consequence) return consequence;
  }
  return undefined;
}
