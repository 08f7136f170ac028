import type { Environment } from '../machines/process/environment.ts';

/** A key, the service that it is sent to, an account there, or the folder that holds a sign-in. */
const CHOOSES_ACCOUNT =
  /(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|CREDENTIALS?|AUTH|HEADERS|URL|ENDPOINT|PROFILE|PROJECT|ORG|ORGANIZATION|HOME|CONFIG|BEDROCK|VERTEX(?:AI)?|FOUNDRY|GCA)(?:_|$)/i;

/** Of the variables that are meant for a provider, those that decide who pays. */
export function payingVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => value !== '' && CHOOSES_ACCOUNT.test(name)));
}
