import { call } from '../host/connection.ts';
import { attempt } from './toasts.tsx';

export function openLink(url: string): void {
  attempt(call('desktop.openLink', { url }));
}
