import { type DeviceView, PushSubscription } from '../../shared/remote.ts';
import { call } from '../host/connection.ts';
import { useApprovals } from '../stores/approvals.ts';
import { refreshDevice } from './store.ts';

export const CAN_NOTIFY = 'PushManager' in window && 'serviceWorker' in navigator;
/** There Safari gives notifications, and lasting storage, only to an app on the Home Screen. */
export const IS_IOS_TAB = 'standalone' in navigator && navigator.standalone === false && navigator.maxTouchPoints > 0;

export async function setNotifications({ pushKey }: DeviceView, wanted: boolean): Promise<void> {
  // First, while the tap still counts as the person's own.
  if (wanted && (await Notification.requestPermission()) !== 'granted') {
    throw new Error("Notifications are blocked. Allow them for Belay in your phone's settings.");
  }
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe();
  const made = wanted ? await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: pushKey }) : null;
  await call('device.subscribe', { subscription: made && PushSubscription.parse(made.toJSON()) });
  await refreshDevice();
}

async function tidyNotifications(waiting: number[]): Promise<void> {
  const shown = await (await navigator.serviceWorker.ready).getNotifications();
  for (const notification of shown) if (!waiting.includes(notification.data)) notification.close();
  await navigator.setAppBadge?.(waiting.length);
}

/** Takes away the notifications of cards that no longer wait. */
export function followNotifications(): void {
  useApprovals.subscribe(({ pending }, before) => {
    // A browser without either has nothing to take away.
    if (pending !== before.pending) tidyNotifications(pending.map(({ id }) => id)).catch(() => {});
  });
}
