import type { Worktree } from '../../../shared/changes.ts';
import type { Repository, Wording } from '../../../shared/landing.ts';
import { type Config, settingOf } from './hooks.ts';

export interface Remote {
  name: string;
  url: string;
}

export interface Remotes {
  /** Where the worktree's branch goes. */
  push: Remote | null;
  /** What the base branch follows. With a fork it is on another remote. */
  upstream: (Remote & { branch: string }) | null;
}

export function findRemotes(config: Config, { branch, baseBranch, pushed }: Worktree): Remotes {
  const all = [...new Set(config.flatMap(([name]) => /^remote\.([^-].*)\.url$/.exec(name)?.[1] ?? []))];
  const first = (...names: (string | undefined)[]): string | undefined =>
    names.find((name) => name !== undefined && all.includes(name));
  const ofBase = (key: string): string | undefined =>
    baseBranch ? settingOf(config, `branch.${baseBranch}.${key}`) : undefined;
  const urlOf = (name: string): string => settingOf(config, `remote.${name}.url`) ?? '';
  const followed = first(ofBase('remote'));
  const merged = /^refs\/heads\/(.+)/.exec(ofBase('merge') ?? '')?.[1];
  const name = first(
    ...[settingOf(config, `branch.${branch}.pushremote`), pushed?.remote, ofBase('pushremote')],
    ...[settingOf(config, 'remote.pushdefault'), 'origin', followed, all.length === 1 ? all[0] : undefined],
  );
  return {
    push: name ? { name, url: settingOf(config, `remote.${name}.pushurl`) ?? urlOf(name) } : null,
    upstream: followed && merged ? { name: followed, url: urlOf(followed), branch: merged } : null,
  };
}

/** An address may hold a token. */
export function withoutCredentials(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/i, '$1');
}

/** `null` for a folder, and for what names no owner. */
export function repositoryAt(url: string): Repository | null {
  const [, web, other, short, path = ''] =
    /^(?:https?:\/\/(?:[^/]*@)?([\w.-]+(?::\d+)?)\/|(?:ssh|git):\/\/(?:[^/]*@)?([\w.-]+)(?::\d+)?\/|(?:[^/@]+@)?([\w.-]{2,}):(?!\/\/)\/?)(.+?)(?:\.git)?\/?$/i.exec(
      url,
    ) ?? [];
  const host = (web ?? other ?? short)?.toLowerCase().replace(/^(?:ssh|www)\.(?=github\.com$)/, '');
  return host && /^\w/.test(host) && /^[\w.~-]+(?:\/[\w.-]+)+$/.test(path) ? { host, path } : null;
}

/** GitHub, GitLab, Bitbucket and Gitea each answer a push with a page on which to open a pull request. */
export function offeredLink(stderr: string): string | undefined {
  const links = [...stderr.matchAll(/^remote:.*?(https?:\/\/\S+)/gm)].map(([, link = '']) => link);
  return links.find((link) => URL.canParse(link) && /\/(?:pulls?|pull-requests|merge_requests|compare)\b/.test(link));
}

const MAX_LINK_CHARS = 6000;

/** The page on which a person opens the pull request, with their words in it where the site takes them. */
export function pageFor(
  offered: string | undefined,
  repository: Repository | null,
  { head, target, title, body }: Wording & { head: string; target: string },
): string | undefined {
  const isGitHub = offered?.includes('/pull/new/') || repository?.host === 'github.com';
  let page: URL;
  let words: Record<string, string>;
  if (isGitHub && repository) {
    const [from, to] = [target, head].map((name) => name.split('/').map(encodeURIComponent).join('/'));
    page = new URL(`/${repository.path}/compare/${from}...${to}?expand=1`, offered ?? `https://${repository.host}`);
    words = { title, body };
  } else if (offered?.includes('/merge_requests/new')) {
    page = new URL(offered);
    page.searchParams.set('merge_request[target_branch]', target);
    words = { 'merge_request[title]': title, 'merge_request[description]': body };
  } else return offered;
  for (const [name, value] of Object.entries(words)) {
    page.searchParams.set(name, value);
    if (page.href.length > MAX_LINK_CHARS) page.searchParams.delete(name);
  }
  return page.href;
}
