import { type ReactNode, useState } from 'react';
import { call } from '../host/connection.ts';
import { Button } from '../ui/button.tsx';
import { Choice } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { ErrorText } from '../ui/text.tsx';
import { useAction } from '../ui/use-action.ts';
import { Header, Page } from './frame.tsx';
import { CAN_NOTIFY, IS_IOS_TAB, setNotifications } from './notifications.ts';
import { useDevice } from './store.ts';

export function DeviceScreen(): ReactNode {
  const { view } = useDevice();
  const { busy, error, run } = useAction();
  const [isLeaving, setLeaving] = useState(false);
  const whyNot = IS_IOS_TAB ? 'Add Belay to your Home Screen, and pair it there.' : 'This browser has no Web Push.';
  return (
    <>
      <Header title="This device" detail={view?.name} />
      <Page>
        {view && (
          <form className="divide-y rounded-xl border bg-panel *:p-3">
            <div className="space-y-1 *:first:-my-2">
              <Choice
                type="checkbox"
                checked={view.pushEndpoint !== null}
                disabled={busy || !CAN_NOTIFY}
                onChange={(wanted) => run(() => setNotifications(view, wanted))}
              >
                Notifications
              </Choice>
              <p className="text-xs text-muted">
                {CAN_NOTIFY ? 'When a request has waited and you are away from your computer.' : whyNot}
              </p>
              {error && <ErrorText>{error}</ErrorText>}
            </div>
            <p className="text-muted">
              {view.cardsOnly
                ? 'This device can answer requests and stop agents.'
                : "This device can answer requests, and start, message and stop agents up to a project's level."}{' '}
              Settings, rules and wider access stay at the computer.
            </p>
            <div>
              <Button className="w-full" onClick={() => setLeaving(true)}>
                Unpair…
              </Button>
            </div>
          </form>
        )}
      </Page>
      {isLeaving && (
        <FormDialog
          title="Unpair this device?"
          submitLabel="Unpair"
          isDestructive
          onSubmit={() => call('device.unpair')}
          onClose={() => setLeaving(false)}
        >
          <p>To pair it again you need to be at your computer.</p>
        </FormDialog>
      )}
    </>
  );
}
