import { z } from 'zod';
import { type Attachment, MAX_ATTACHMENTS } from './message.ts';

const Name = z.string().min(1).max(255);

/** An absolute path, or what was pasted or dropped. */
export const AttachmentSource = z.union([
  z.string().min(1),
  z.strictObject({ name: Name, base64: z.string() }),
  z.strictObject({ name: Name, text: z.string() }),
]);
export type AttachmentSource = z.infer<typeof AttachmentSource>;
export const AttachmentSources = z
  .array(AttachmentSource)
  .max(MAX_ATTACHMENTS, `A message takes at most ${MAX_ATTACHMENTS} attachments`);

/** For attaching it again. */
export function sourceOf({ kind, name, content }: Attachment): AttachmentSource {
  return kind === 'text' ? { name, text: content } : { name, base64: content };
}
