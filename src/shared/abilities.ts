import type { Abilities, Ability, Capabilities } from './provider.ts';

export function abilitiesOf(label: string, { options, attachments = [], features = [] }: Capabilities): Abilities {
  const ability = (isNative: boolean, how: 'emulated' | 'none', note: string): Ability =>
    isNative ? { how: 'native', note: null } : { how, note };
  return {
    images: ability(attachments.includes('image'), 'none', `${label} takes no images. Name the file's path instead.`),
    pdfs: ability(attachments.includes('pdf'), 'none', `${label} takes no PDFs. Name the file's path instead.`),
    steer: ability(
      features.includes('steer'),
      'emulated',
      `${label} takes no message in mid-turn, so the turn is interrupted and the message sent.`,
    ),
    background: ability(features.includes('background'), 'none', `${label} does not list its background commands.`),
    model: ability(options.includes('model'), 'none', `${label} has no choice of model.`),
    effort: ability(options.includes('effort'), 'none', `${label} has no choice of effort.`),
    plan: ability(options.includes('plan'), 'none', `${label} cannot be held to a plan.`),
    context: ability(features.includes('context'), 'none', `${label} does not say how full its context is.`),
    compact: ability(features.includes('compact'), 'none', `${label} cannot be told to compact a conversation.`),
    commands: ability(features.includes('commands'), 'none', `${label} offers no commands outside its terminal.`),
    fork: ability(
      features.includes('fork'),
      'emulated',
      `${label} cannot go back to a turn, so a new conversation begins with a summary.`,
    ),
  };
}
