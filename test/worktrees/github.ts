import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { World } from '../support/world.ts';

/** `gh` speaks plain HTTP to this host, which lets a proxy on loopback stand for GitHub. */
const HOST = 'github.localhost';
const TOKEN = 'made-up-token';
const ADDRESS = `http://${HOST}/acme/shop`;

const listOf = <Node>(nodes: Node[]) => ({ totalCount: nodes.length, nodes });

/** Gives the world's repository a bare one as `origin`, which has an address on GitHub and answers a push as it does. */
export function addRemote(world: World) {
  const bare = join(world.root, 'origin.git');
  const identity = ['-c', 'user.name=Colleague', '-c', 'user.email=colleague@example.com'];
  const gitIn =
    (cwd: string) =>
    (...args: string[]) =>
      execFileSync('git', [...identity, ...args], { cwd, env: world.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  const [git, remote] = [gitIn(world.project), gitIn(bare)];
  const user = '[user]\nname = Ada\nemail = ada@example.com\n';
  world.write(join(world.home, '.gitconfig'), `${user}[url "${bare}"]\ninsteadOf = ${ADDRESS}.git\n`);
  git('init', '--quiet', '--bare', '--initial-branch=main', bare);
  git('remote', 'add', 'origin', `${ADDRESS}.git`);
  git('push', '--quiet', '--set-upstream', 'origin', 'main');
  const offer = `#!/bin/sh\nread old new ref\necho "  ${ADDRESS}/pull/new/\${ref#refs/heads/}"\n`;
  world.write(join(bare, 'hooks', 'post-receive'), offer, 0o755);
  let clones = 0;
  function pushAsColleague(branch: string, path: string, content: string) {
    const clone = join(world.root, `clone-${++clones}`);
    git('clone', '--quiet', '--branch', branch, bare, clone);
    world.write(join(clone, path), content);
    for (const args of [['add', '.'], ['commit', '-m', `Change ${path}`], ['push']]) gitIn(clone)(...args);
  }
  return { bare, remote, pushAsColleague };
}

/** The part of GitHub's API that Belay uses, for the real `gh`. Start it before the host. */
export async function mockGitHub(world: World, headOf: (branch: string) => string) {
  const github = {
    pulls: [] as { head: string; base: string; title: string; body: string; draft: boolean }[],
    state: 'OPEN',
    checks: [] as object[],
    threads: [] as { isResolved: boolean; path: string; line: number; body: string }[],
    log: '',
    isDown: false,
    signIn: () =>
      world.write(join(world.home, '.config/gh/hosts.yml'), `${HOST}:\n  oauth_token: ${TOKEN}\n  user: ada\n`),
  };
  const shaOf = (number: number) => headOf(github.pulls[number - 1]?.head.replace('acme:', '') ?? '');
  const summary = (number: number) => ({ number, html_url: `${ADDRESS}/pull/${number}`, head: { sha: shaOf(number) } });

  function answer({ pathname, searchParams }: URL, body: string): [status: number, reply: unknown] {
    if (pathname === '/repos/acme/shop/pulls' && !body) {
      return [200, github.pulls.flatMap(({ head }, at) => (head === searchParams.get('head') ? summary(at + 1) : []))];
    }
    if (pathname === '/repos/acme/shop/pulls') {
      const pull = JSON.parse(body);
      if (pull.base === 'main') return [201, summary(github.pulls.push(pull))];
      return [
        422,
        { message: 'Validation Failed', errors: [{ resource: 'PullRequest', field: 'base', code: 'invalid' }] },
      ];
    }
    if (pathname === '/repos/acme/shop/actions/jobs/7/logs') return [200, github.log];
    if (pathname !== '/graphql') return [404, { message: 'Not Found' }];
    const threads = github.threads.map(({ body: words, ...thread }, at) => ({
      ...thread,
      comments: listOf([{ id: `comment-${at}`, author: { login: 'grace' }, body: words }]),
    }));
    const statusCheckRollup = github.checks.length > 0 ? { contexts: listOf(github.checks) } : null;
    const pullRequest = {
      ...{ state: github.state, headRefOid: shaOf(JSON.parse(body).variables.number), mergeable: 'MERGEABLE' },
      commits: { nodes: [{ commit: { statusCheckRollup } }] },
      ...{ reviews: listOf([]), comments: listOf([]), reviewThreads: listOf(threads) },
    };
    return [200, { data: { repository: { pullRequest } } }];
  }

  const server = createServer(async (request, response) => {
    if (github.isDown) return void request.socket.destroy();
    const isSignedIn = request.headers.authorization?.endsWith(TOKEN);
    const [status, reply] = isSignedIn
      ? answer(new URL(request.url ?? ''), await text(request))
      : [401, { message: 'Bad credentials' }];
    const isText = typeof reply === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json' });
    response.end(isText ? reply : JSON.stringify(reply));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  world.onDispose(() => server.close().closeAllConnections());
  world.env.HTTP_PROXY = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  // The scripted models are reached directly.
  world.env.NO_PROXY = '127.0.0.1';
  return github;
}
