import { type CommandPart, literalWords } from '../shell-parts.ts';
import { entryFor, fits, operands, options, type Reader } from './reader.ts';

// Commands that ask a service and change nothing there. They need a rule, and may be allowed to leave a sandbox.

/** Another host would get the user's token, or whatever is put into the address. */
const OTHER_HOST = /:\/\/(?!github\.com\/)|@[\w.-]+:/;
const HOST_IN_REPOSITORY = /^(?:--repo=)?[^/]+\/[^/]+\//;
/** A filter can print the environment. */
const READS_ENVIRONMENT = /\b(?:env|ENV)\b/;

const staysOnGitHub = (args: string[]): boolean =>
  args.every((word, index) => {
    const namesRepository = word.startsWith('--repo=') || /^(?:-R|--repo)$/.test(args[index - 1] ?? '');
    return (
      !OTHER_HOST.test(word) && !READS_ENVIRONMENT.test(word) && !(namesRepository && HOST_IN_REPOSITORY.test(word))
    );
  });

const gh: Reader = {
  options: options(
    '[qLRscblAaBHSj]',
    `json jq repo limit state status comments label author assignee base head search branch workflow commit event job
    log log-failed name-only patch color required watch interval exit-status`,
  ),
  accepts: staysOnGitHub,
};

const listing: Reader = { options: options('[aq]+|n', 'all quiet format filter no-trunc tail since') };

const LOOKUPS: Record<string, Reader> = {
  ...Object.fromEntries(
    `pr view, pr list, pr diff, pr checks, pr status, issue view, issue list, issue status, run view, run list,
    run watch, release view, release list, workflow list, workflow view, label list`
      .split(/,\s*/)
      .map((verb) => [`gh ${verb}`, gh]),
  ),
  // Any field would make it a POST.
  'gh api': { options: options('[qi]', 'jq paginate slurp'), accepts: staysOnGitHub },
  'git fetch': {
    options: options('[pqtv]', 'all prune quiet tags no-tags verbose'),
    // A path or an address in place of a remote's name would lead anywhere, and a refspec would move a branch.
    accepts: (args) => operands(args).every((word, index) => (index === 0 ? /^\w[\w-]*$/ : /^\w[\w./-]*$/).test(word)),
  },
  'docker ps': listing,
  'docker images': listing,
  'docker logs': listing,
};

export function lookupOf(words: string[]): string | undefined {
  return entryFor(LOOKUPS, words)?.[0];
}

export function onlyLooksUp(part: CommandPart): boolean {
  const words = literalWords(part) ?? [];
  const [name, reader] = entryFor(LOOKUPS, words) ?? [];
  return reader !== undefined && fits(reader, words.slice(name?.split(' ').length));
}
