import { IS_ROOT, isInstalled, mustRun, outputOf, SetupError, say } from './run.mjs';

const DESKTOP = 'openbox xfce4-panel wmctrl sway grim dunst desktop-file-utils xdg-utils dpkg'.split(' ');

/** By need, the packages of each package manager. Debian and Ubuntu renamed some libraries with a `t64` suffix. */
const PACKAGES = {
  gtk: {
    'apt-get': ['libgtk-3-0t64 | libgtk-3-0', 'libnss3', 'libasound2t64 | libasound2', 'libgbm1'],
    dnf: ['gtk3', 'nss', 'alsa-lib', 'mesa-libgbm'],
    pacman: ['gtk3', 'nss', 'alsa-lib', 'mesa'],
  },
  xvfb: {
    'apt-get': ['xvfb', 'xauth'],
    dnf: ['xorg-x11-server-Xvfb', 'xorg-x11-xauth'],
    pacman: ['xorg-server-xvfb', 'xorg-xauth'],
  },
  bubblewrap: { 'apt-get': ['bubblewrap'], dnf: ['bubblewrap'], pacman: ['bubblewrap'] },
  socat: { 'apt-get': ['socat'], dnf: ['socat'], pacman: ['socat'] },
  openssh: {
    'apt-get': ['openssh-server', 'openssh-client'],
    dnf: ['openssh-server', 'openssh-clients'],
    pacman: ['openssh'],
  },
  gitFilters: {
    'apt-get': ['git-lfs', 'git-crypt'],
    dnf: ['git-lfs', 'git-crypt'],
    pacman: ['git-lfs', 'git-crypt'],
  },
  gh: { 'apt-get': ['gh'], dnf: ['gh'], pacman: ['github-cli'] },
  chromium: { 'apt-get': ['chromium'], dnf: ['chromium'], pacman: ['chromium'] },
  tlsProxy: { 'apt-get': ['haproxy', 'openssl'], dnf: ['haproxy', 'openssl'], pacman: ['haproxy', 'openssl'] },
  wine: {
    'apt-get': ['wine', 'wine64', 'gcc-mingw-w64-x86-64-win32'],
    dnf: ['wine', 'mingw64-gcc'],
    pacman: ['wine', 'mingw-w64-gcc'],
  },
  desktop: {
    'apt-get': [...DESKTOP, 'dbus', 'imagemagick', 'libnotify4', 'libglib2.0-bin'],
    dnf: [...DESKTOP, 'dbus-daemon', 'ImageMagick', 'libnotify', 'glib2'],
    pacman: [...DESKTOP, 'dbus', 'imagemagick', 'libnotify', 'glib2'],
  },
  ripgrep: { 'apt-get': ['ripgrep'], dnf: ['ripgrep'], pacman: ['ripgrep'] },
  iproute2: { 'apt-get': ['iproute2'], dnf: ['iproute'], pacman: ['iproute2'] },
  procps: { 'apt-get': ['procps'], dnf: ['procps-ng'], pacman: ['procps-ng'] },
  fonts: {
    'apt-get': ['fontconfig', 'fonts-wqy-microhei', 'fonts-noto-color-emoji'],
    dnf: ['fontconfig', 'google-noto-sans-cjk-fonts', 'google-noto-color-emoji-fonts'],
    pacman: ['fontconfig', 'noto-fonts-cjk', 'noto-fonts-emoji'],
  },
};

const INSTALLERS = {
  'apt-get': (names) => ['apt-get -q update', `apt-get -q satisfy -y --no-install-recommends '${names.join(', ')}'`],
  dnf: (names) => [`dnf install -y ${names.join(' ')}`],
  pacman: (names) => [`pacman -S --needed --noconfirm ${names.join(' ')}`],
};

export function installCommand(manager, needs, isRoot) {
  const names = needs.flatMap((need) => PACKAGES[need][manager]);
  return INSTALLERS[manager](names)
    .map((command) => (isRoot ? command : `sudo ${command}`))
    .join(' && ');
}

const hasGlyph = (codePoint) => Boolean(outputOf(['fc-list', `:charset=${codePoint}`]));

export const appNeeds = (electron) => ({ gtk: () => !outputOf(['ldd', electron])?.includes('not found') });

/** The agents' own sandboxes use bubblewrap and socat, and `ip` brings up loopback in the tests' network. */
export const demoNeeds = (electron) => ({
  ...appNeeds(electron),
  bubblewrap: () => isInstalled('bwrap'),
  socat: () => isInstalled('socat'),
  iproute2: () => isInstalled('ip'),
});

export const testNeeds = (electron) => ({
  ...demoNeeds(electron),
  xvfb: () => ['xvfb-run', 'xauth'].every(isInstalled),
  openssh: () => ['ssh', 'sshd'].every(isInstalled),
  gitFilters: () => ['git-lfs', 'git-crypt'].every(isInstalled),
  gh: () => isInstalled('gh'),
  chromium: () => ['chromium', 'chromium-browser'].some(isInstalled),
  tlsProxy: () => ['haproxy', 'openssl'].every(isInstalled),
  procps: () => isInstalled('ps'),
  // OpenCode would download it, and History's search is compared with it.
  ripgrep: () => isInstalled('rg'),
  fonts: () => ['4e2d', '1f680'].every(hasGlyph),
});

export function desktopNeeds(electron) {
  const { gtk, bubblewrap, socat, iproute2, xvfb, procps, ripgrep } = testNeeds(electron);
  const programs =
    'openbox xfce4-panel wmctrl sway grim dunst desktop-file-validate xdg-open dpkg dbus-daemon import gio';
  return {
    gtk,
    bubblewrap,
    socat,
    iproute2,
    xvfb,
    procps,
    ripgrep,
    desktop: () => programs.split(' ').every(isInstalled),
  };
}

export const wineNeeds = {
  wine: () => ['wine', 'wineserver', 'x86_64-w64-mingw32-gcc'].every(isInstalled),
  iproute2: () => isInstalled('ip'),
};

/** Takes a check for each need. Installs what is missing as root; anyone else is told the command. */
export async function ensureSystemPackages(checks) {
  if (process.platform !== 'linux') return;
  const findMissing = () => Object.keys(checks).filter((need) => !checks[need]());
  const missing = findMissing();
  if (missing.length === 0) return;
  const lack = `This machine lacks ${missing.join(', ')}.`;
  const manager = Object.keys(INSTALLERS).find(isInstalled);
  if (!manager) throw new SetupError(`${lack} Install them with your package manager, then retry.`);
  const command = installCommand(manager, missing, IS_ROOT);
  if (!IS_ROOT) throw new SetupError(`${lack} Run this, then retry:\n  ${command}`);
  say(`${lack} Running: ${command}`);
  await mustRun('The installation', ['sh', '-c', command], {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
  const still = findMissing();
  if (still.length > 0) throw new SetupError(`Still missing: ${still.join(', ')}. Install by hand, then retry.`);
}
