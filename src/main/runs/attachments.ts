import { randomUUID } from 'node:crypto';
import { fileTypeFromBuffer } from 'file-type';
import { abilitiesOf } from '../../shared/abilities.ts';
import type { AttachmentSource } from '../../shared/attachment-source.ts';
import {
  type Attachment,
  type AttachmentKind,
  MAX_ATTACHMENT_BYTES,
  MAX_BYTES_OF,
  type Message,
} from '../../shared/message.ts';
import { oneLine } from '../../shared/text.ts';
import type { Provider } from '../providers/provider.ts';

/** What every model's API takes, with the first bytes of each in base64. */
const IMAGE_TYPES = { 'image/png': 'iVBORw0KGg', 'image/jpeg': '/9j/', 'image/gif': 'R0lGOD', 'image/webp': 'UklGR' };
const NOUNS: Record<AttachmentKind, string> = { image: 'An image', pdf: 'A PDF', text: 'A text file' };
const USE_PATH = "Name the file's path in the message instead.";

export interface FileContent {
  name: string;
  bytes: Buffer;
}

/** Copies what the sources hold now. Throws, naming the file, if the provider would not take one of them. */
export async function readAttachments(
  sources: AttachmentSource[],
  provider: Pick<Provider, 'label' | 'capabilities'>,
  readFile: (path: string) => Promise<FileContent>,
): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  let total = 0;
  for (const source of sources) {
    const attachment = await toAttachment(typeof source === 'string' ? await readFile(source) : contentOf(source));
    const { images, pdfs } = abilitiesOf(provider.label, provider.capabilities);
    const ability = { image: images, pdf: pdfs, text: null }[attachment.kind];
    if (ability?.how === 'none') throw refusal(attachment.name, ability.note);
    total += attachment.size;
    if (total > MAX_ATTACHMENT_BYTES) {
      throw refusal(
        attachment.name,
        `One message's attachments may have ${describeSize(MAX_ATTACHMENT_BYTES)} in all.`,
      );
    }
    attachments.push(attachment);
  }
  return attachments;
}

export function refusal(name: string, reason: string): Error {
  return new Error(`“${name}” cannot be attached. ${reason}`);
}

function contentOf(source: Exclude<AttachmentSource, string>): FileContent {
  return {
    name: source.name,
    bytes: 'text' in source ? Buffer.from(source.text) : Buffer.from(source.base64, 'base64'),
  };
}

/** Goes by the content, since a name can be wrong and a paste has none. */
async function toAttachment({ name: given, bytes }: FileContent): Promise<Attachment> {
  const name = oneLine(given, 255);
  if (bytes.length === 0) throw refusal(name, 'It is empty.');
  const found = (await fileTypeFromBuffer(bytes).catch(() => undefined))?.mime.replace('apng', 'png') ?? '';
  const kind = found in IMAGE_TYPES ? 'image' : found === 'application/pdf' ? 'pdf' : 'text';
  const content = kind === 'text' ? decodeText(bytes) : bytes.toString('base64');
  if (content.includes('\0')) {
    throw refusal(name, `Only text, PDF, PNG, JPEG, GIF and WebP files can be. ${USE_PATH}`);
  }
  if (bytes.length > MAX_BYTES_OF[kind]) {
    throw refusal(name, `${NOUNS[kind]} may have at most ${describeSize(MAX_BYTES_OF[kind])}. ${USE_PATH}`);
  }
  const mediaType = kind === 'text' ? 'text/plain' : found;
  return { type: 'attachment', id: randomUUID(), kind, name, mediaType, size: bytes.length, content };
}

/** Windows tools save UTF-16 with a BOM, and older ones their own code page. */
function decodeText(bytes: Buffer): string {
  const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  try {
    return new TextDecoder(marked ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

function describeSize(bytes: number): string {
  return bytes < 1024 * 1024 ? `${bytes / 1024} KB` : `${bytes / 1024 / 1024} MB`;
}

/** An image that an agent showed. `null` if it is too large, or of a type that a page might run code from. */
export function agentImage(base64: string): Attachment | null {
  const [mediaType] = Object.entries(IMAGE_TYPES).find(([, start]) => base64.startsWith(start)) ?? [];
  const size = Buffer.byteLength(base64, 'base64');
  if (!mediaType || size > MAX_ATTACHMENT_BYTES) return null;
  const name = mediaType.replace('/', '.');
  return { type: 'attachment', id: randomUUID(), kind: 'image', name, mediaType, size, content: base64 };
}

/** Writes text files into the message, so that they reach every CLI on any machine. Adapters get only the other kinds. */
export function withTextFilesInline({ id, parts }: Message): Message {
  return {
    id,
    parts: parts.map((part) =>
      part.type === 'attachment' && part.kind === 'text'
        ? { type: 'text', text: `<attached-file name=${JSON.stringify(part.name)}>\n${part.content}\n</attached-file>` }
        : part,
    ),
  };
}
