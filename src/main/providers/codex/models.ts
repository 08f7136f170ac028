import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import type { ModelInfo } from '../../../shared/provider.ts';
import type { Connection } from './connection.ts';

const ModelPage = z.object({
  data: z.array(
    z.object({
      model: z.string(),
      displayName: z.string(),
      isDefault: z.boolean(),
      supportedReasoningEfforts: z.array(z.object({ reasoningEffort: z.string() })),
    }),
  ),
  nextCursor: z.string().nullish(),
});

/** The API knows these, and Codex passes them on without listing them. */
const UNLISTED_EFFORTS = ['none', 'minimal'];

export async function readModels(connection: Connection, includeHidden = false, cursor?: string): Promise<ModelInfo[]> {
  const { data, nextCursor } = await connection.read('model/list', { includeHidden, cursor }, ModelPage);
  const models = data.map(({ model, displayName, isDefault, supportedReasoningEfforts }) => ({
    id: model,
    label: displayName,
    efforts: supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
    isDefault,
  }));
  return nextCursor ? [...models, ...(await readModels(connection, includeHidden, nextCursor))] : models;
}

/** Codex takes any word as an effort and replaces some silently. It does warn of a model that it does not know. */
export function checkChoice(
  wanted: { model?: string; effort?: string },
  got: { model: string; reasoningEffort?: string | null },
  models: ModelInfo[],
): void {
  const { model = got.model, effort } = wanted;
  const efforts = models.find(({ id }) => id === got.model)?.efforts;
  if (effort && efforts && ![...efforts, ...UNLISTED_EFFORTS].includes(effort)) {
    const remedy = efforts.length > 0 ? `Choose one of ${efforts.join(', ')}.` : 'Leave the effort out.';
    throw new FailureError('unsupported', `Codex's model ${got.model} has no effort "${effort}". ${remedy}`);
  }
  if (model === got.model && (!effort || effort === got.reasoningEffort)) return;
  const describe = (name: string, level?: string | null): string => (effort ? `${name} at ${level} effort` : name);
  throw new FailureError(
    'unsupported',
    `Codex would use ${describe(got.model, got.reasoningEffort)} in place of ${describe(model, effort)}. ` +
      'Check its managed requirements, or ask for that.',
  );
}
