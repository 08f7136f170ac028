import type { AcpControl } from '../acp/descriptor.ts';
import type { SessionState } from '../acp/protocol.ts';

const DESCRIBES_ASKING =
  /^(always )?(asks?|prompts?|requires?|requests?) (for )?(approval|permission|confirmation|before)/i;

/** The mode of an unknown agent that is likeliest to ask. One named `ask` is not: it often means "only answer". */
function guessAskingMode({ configOptions, modes }: SessionState): string | undefined {
  const choices = configOptions?.find((option) => (option.category ?? option.id) === 'mode')?.options;
  const offered = choices?.map(({ value, description }) => ({ id: value, description })) ?? modes?.availableModes ?? [];
  const described = offered.find(({ description = '' }) => DESCRIBES_ASKING.test(description));
  return (described ?? offered.find(({ id }) => id === 'default'))?.id;
}

export async function selectGuessedMode(session: AcpControl): Promise<void> {
  const mode = guessAskingMode(session.state);
  if (mode !== undefined) await session.select('mode', mode);
}
