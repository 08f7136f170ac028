import { z } from 'zod';
import { returns } from './method.ts';

/** What only Electron can do. The desktop shell answers these for its own window; the socket does not have them. */
export const desktopApi = {
  'desktop.pickFolder': returns<string | null>()(z.strictObject({ start: z.string().optional() })),
  /** http and https only. */
  'desktop.openLink': returns<void>()(z.strictObject({ url: z.url({ protocol: /^https?$/ }) })),
  /** Why the system refused the last notification, if it did. */
  'desktop.notificationFailure': returns<string | null>()(z.void()),
  /** Linux does not tell, so there it is always false. */
  'desktop.hasScreenReader': returns<boolean>()(z.void()),
  'desktop.copy': returns<void>()(z.strictObject({ text: z.string() })),
  /** Asks where to save. Returns the path, or `null` if the user declined. */
  'desktop.saveFile': returns<string | null>()(z.strictObject({ name: z.string(), text: z.string() })),
};
