// A person's desktop in a scratch home: a session bus, a window manager, a panel with a tray, and dunst.
import { type ChildProcess, execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { expect, test } from '@playwright/test';
import { sessionBus } from 'dbus-native';
import { makeWorld } from '../../test/support/world.ts';
import { DISPLAY } from '../support/app.ts';
import { isAlive, processesOf } from '../support/processes.ts';

export type Protocol = 'X11' | 'Wayland';
export type Session = Awaited<ReturnType<typeof startSession>>;

const TRAY = 'org.kde.StatusNotifierWatcher';
const NOTIFICATIONS = 'org.freedesktop.Notifications';
/** With no folder of services, so that nothing starts but what a test starts. */
const busConfig = (socket: string) => `<busconfig>
  <type>session</type><listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;
const DUNST = '[global]\nmarkup = full\nwidth = 520\noffset = 10x50\n[urgency_normal]\ntimeout = 300\n';
const SWAY = 'xwayland disable\noutput * resolution 1600x1000\nbar {\nid top\nposition top\nswaybar_command true\n}\n';
const PANEL = `<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="length" type="uint" value="100"/>
      <property name="size" type="uint" value="32"/>
      <property name="plugin-ids" type="array"><value type="int" value="1"/><value type="int" value="2"/></property>
    </property>
  </property>
  <property name="plugins" type="empty">
    <property name="plugin-1" type="string" value="systray"/>
    <property name="plugin-2" type="string" value="tasklist"/>
  </property>
</channel>`;

interface SwayNode {
  app_id?: string;
  nodes: SwayNode[];
  floating_nodes: SwayNode[];
}

const appsIn = ({ app_id, nodes, floating_nodes }: SwayNode): string[] =>
  app_id ? [app_id] : [...nodes, ...floating_nodes].flatMap(appsIn);

export async function startSession(protocol: Protocol) {
  // A world of its own, so that its programs do not count as left behind by Belay.
  const own = makeWorld();
  const runtime = own.folder('run');
  chmodSync(runtime, 0o700);
  const busAddress = `unix:path=${join(runtime, 'bus')}`;
  /** All that a program of this desktop inherits. */
  const variables: Record<string, string> = { XDG_RUNTIME_DIR: runtime, DBUS_SESSION_BUS_ADDRESS: busAddress };
  const more: Record<string, string> = { WLR_BACKENDS: 'headless', WLR_RENDERER: 'pixman', NO_AT_BRIDGE: '1' };
  const env = () => ({ ...own.env, ...variables, ...more });
  const start = (file: string, ...args: string[]) =>
    spawn(file, args, { env: env(), stdio: ['ignore', 'pipe', 'ignore'] });
  const run = async (file: string, ...args: string[]) =>
    (await promisify(execFile)(file, args, { env: env(), timeout: 30_000 })).stdout;

  const config = own.write(join(own.root, 'bus.xml'), busConfig(join(runtime, 'bus')));
  const daemon = start('dbus-daemon', '--config-file', config, '--nofork', '--print-address');
  await once(createInterface({ input: daemon.stdout }), 'line');
  const bus = sessionBus({ busAddress });
  const appears = (name: string) => expect.poll(async () => bus.nameHasOwner(name), { message: name }).toBe(true);
  const property = (destination: string, path: string, of: string, name: string) =>
    bus.invoke({
      ...{ destination, path, interface: 'org.freedesktop.DBus.Properties', member: 'Get' },
      ...{ signature: 'ss', body: [of, name] },
    });

  /** What the daemon was sent, overheard on the bus. */
  const notifications: { title: string; body: string; entry: unknown; expires: boolean }[] = [];
  const listener = sessionBus({ busAddress });
  const monitor = { interface: 'org.freedesktop.DBus.Monitoring', member: 'BecomeMonitor', signature: 'asu' };
  await listener.invokeDbus({ ...monitor, body: [[`interface='${NOTIFICATIONS}',member='Notify'`], 0] });
  // The library's own listener would answer, for which a bus throws a monitor out.
  listener.connection.removeAllListeners('message').on('message', ({ member, body = [] }) => {
    if (member !== 'Notify') return;
    const [, , , title, text, , hints, timeout] = body as [...unknown[]];
    const entry = (hints as Record<string, unknown>)['desktop-entry'];
    notifications.push({ title: String(title), body: String(text), entry, expires: timeout !== 0 });
  });

  if (protocol === 'X11') {
    Object.assign(variables, DISPLAY);
    start('openbox');
    await expect(() => run('wmctrl', '-m')).toPass({ timeout: 30_000 });
  } else {
    start('sway', '-c', own.write(join(own.root, 'sway.conf'), SWAY));
    const socket = (name: RegExp) => readdirSync(runtime).find((each) => name.test(each)) ?? '';
    await expect.poll(() => socket(/^wayland-\d+$/) && socket(/^sway-ipc/)).not.toBe('');
    variables.WAYLAND_DISPLAY = socket(/^wayland-\d+$/);
    more.SWAYSOCK = join(runtime, socket(/^sway-ipc/));
  }

  /** The class or app id of each window. */
  async function windows(): Promise<string[]> {
    if (protocol === 'Wayland') return appsIn(JSON.parse(await run('swaymsg', '-t', 'get_tree')));
    // It fails while there has never been a window.
    const rows = (await run('wmctrl', '-lx').catch(() => '')).split('\n');
    return rows.map((row) => row.split(/\s+/)[2] ?? '').filter((name) => name && !name.includes('xfce4-panel'));
  }

  /** The tooltip of each icon that the panel knows. */
  async function trayIcons(): Promise<string[]> {
    const items: string[] = await property(TRAY, '/StatusNotifierWatcher', TRAY, 'RegisteredStatusNotifierItems');
    const tooltips = items.map(async (item) => {
      const [, name = '', path = '/StatusNotifierItem'] = /^([^/]+)(\/.*)?$/.exec(item) ?? [];
      return (await property(name, path, 'org.kde.StatusNotifierItem', 'ToolTip').catch(() => []))[2];
    });
    return Promise.all(tooltips);
  }

  return {
    variables,
    notifications,
    run,
    windows,
    trayIcons,
    async startNotifications(): Promise<ChildProcess> {
      const dunst = start('dunst', '-config', own.write(join(own.root, 'dunstrc'), DUNST));
      await appears(NOTIFICATIONS);
      return dunst;
    },
    async startPanel() {
      if (protocol === 'Wayland') {
        start('swaybar', '-b', 'top');
      } else {
        own.write(join(own.home, '.config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml'), PANEL);
        const service = readFileSync('/usr/share/dbus-1/services/org.xfce.Xfconf.service', 'utf8');
        start(/^Exec=(.*)/m.exec(service)?.[1] ?? 'xfconfd');
        await appears('org.xfce.Xfconf');
        start('xfce4-panel', '--sm-client-disable');
      }
      await appears(TRAY);
    },
    /** How many notifications are on the screen. */
    shown: async () => Number(await run('dunstctl', 'count', 'displayed')),
    clickNotification: () => run('sh', '-c', 'dunstctl action && dunstctl close'),
    async closeWindow() {
      await (protocol === 'X11' ? run('wmctrl', '-F', '-c', 'Belay') : run('swaymsg', '[title="Belay"] kill'));
      await expect.poll(windows).toEqual([]);
    },
    screenshot(name: string) {
      const file = test.info().outputPath(`${name}.png`);
      return protocol === 'X11' ? run('import', '-window', 'root', file) : run('grim', file);
    },
    async stop() {
      await Promise.all([bus.close(), listener.close()]);
      const running = () => processesOf(own).filter(isAlive);
      // Some end by themselves as the others go, which `process.kill` would throw for.
      spawnSync('kill', ['-KILL', ...running().map(String)]);
      await expect.poll(running).toEqual([]);
      await own.dispose();
    },
  };
}
