import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { configureCodex } from '../support/fixtures/codex.ts';
import { sendJson } from '../support/models/scripted-server.ts';
import type { World } from '../support/world.ts';

export const USER_CODE = 'ABCD-1234';

const claims = {
  email: 'ada@example.com',
  exp: 4_102_444_800,
  'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'acct', chatgpt_user_id: 'user' },
};
const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
const MADE_UP_TOKEN = `${encode({ alg: 'none' })}.${encode(claims)}.unsigned`;

/** Stands in for OpenAI's sign-in and usage servers. */
export async function startOpenAiAccount(world: World) {
  let agreed = false;
  const server = createServer((request, response) => {
    const path = request.url ?? '';
    if (path.endsWith('/deviceauth/usercode')) {
      sendJson(response, 200, { device_auth_id: 'device', user_code: USER_CODE, interval: '1' });
    } else if (path.endsWith('/deviceauth/token')) {
      sendJson(response, agreed ? 200 : 403, { authorization_code: 'a', code_challenge: 'b', code_verifier: 'c' });
    } else if (path === '/oauth/token') {
      sendJson(response, 200, { id_token: MADE_UP_TOKEN, access_token: MADE_UP_TOKEN, refresh_token: 'made-up' });
    } else if (path.endsWith('/accounts/check')) {
      // Codex accepts only an HTTPS origin here. It is where a model call would go, and none is made.
      const workspace_backend_origin = `https://${request.headers.host}`;
      const account = { id: 'acct', workspace_backend_origin, account_routing_override: 'NO_CONSTRAINT' };
      sendJson(response, 200, { accounts: [account] });
    } else if (path.endsWith('/usage')) {
      const primary_window = {
        used_percent: 38,
        limit_window_seconds: 18_000,
        reset_after_seconds: 3600,
        reset_at: Math.round(Date.now() / 1000) + 3600,
      };
      sendJson(response, 200, {
        plan_type: 'plus',
        rate_limit: { allowed: true, limit_reached: false, primary_window },
      });
    } else {
      sendJson(response, 404, {});
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onDispose(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  configureCodex(world, { chatgpt_base_url: url });
  Object.assign(world.env, {
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token`,
    CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${url}/oauth/revoke`,
  });

  const codex = realpathSync(join(world.bin, 'codex'));
  const script = `[ "$1" = login ] && set -- login --device-auth --experimental_issuer ${url}\nexec ${codex} "$@"`;
  return {
    /** The real Codex, which takes another issuer only as a flag, and only for the device flow. */
    codexPath: world.write(join(world.home, 'tools', 'codex'), `#!/bin/sh\n${script}\n`, 0o755),
    /** The person enters the code on the issuer's page. */
    agree() {
      agreed = true;
    },
  };
}
