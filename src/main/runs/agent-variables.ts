import { type Environment, variablesNamed } from '../machines/process/environment.ts';

const USABLE_NAME = /^(?!BELAY_|ELECTRON_RUN_AS_NODE$)[A-Z_]\w*$/i;
const CREDENTIAL_NAME = /_(?:KEY|KEY_ID|TOKEN|SECRET|PASSWORD)$/i;

/**
 * Those of a Paperclip agent's variables that its run may have. An agent can edit them through Paperclip's API, and one
 * such as `NODE_OPTIONS` runs code past every card. So on the user's own machines only credentials pass, and what the
 * user has listed in `passEnv`. A leased sandbox is Paperclip's to set up.
 */
export function admittedVariables(given: Environment, passEnv: string[], isLeased: boolean): Environment {
  const listed = variablesNamed(given, passEnv);
  return Object.fromEntries(
    Object.entries(given).filter(
      ([name]) => USABLE_NAME.test(name) && (isLeased || CREDENTIAL_NAME.test(name) || Object.hasOwn(listed, name)),
    ),
  );
}
