import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FuseV1Options, FuseVersion, flipFuses } from '@electron/fuses';

export const FUSES = {
  // The belay command, the watchdog and the hooks all run as scripts on the app's own binary.
  [FuseV1Options.RunAsNode]: true,
  // Belay has no cookies, and on macOS the key for them would raise a Keychain prompt.
  [FuseV1Options.EnableCookieEncryption]: false,
  [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: false,
  [FuseV1Options.EnableNodeCliInspectArguments]: false,
  [FuseV1Options.EnableEmbeddedAsarIntegrityValidation]: true,
  [FuseV1Options.OnlyLoadAppFromAsar]: true,
  [FuseV1Options.LoadBrowserProcessSpecificV8Snapshot]: false,
  [FuseV1Options.GrantFileProtocolExtraPrivileges]: false,
  [FuseV1Options.WasmTrapHandlers]: true,
};

const EXECUTABLES = { darwin: 'Belay.app', win32: 'Belay.exe', linux: 'belay-desktop' };

/** electron-builder's own `electronFuses` does not know them all. Signing comes after this. */
async function setFuses({ appOutDir, electronPlatformName }) {
  const fuses = { version: FuseVersion.V1, resetAdHocDarwinSignature: electronPlatformName === 'darwin', ...FUSES };
  await flipFuses(join(appOutDir, EXECUTABLES[electronPlatformName]), fuses);
}

const launcher = (name) => [{ from: `packaging/bin/${name}`, to: `bin/${name}` }];

/** electron-builder's configuration, for a staged app and an unpacked Electron. Paths are from the checkout. */
export function builderConfig(stagedApp, electronDist) {
  return {
    appId: 'app.belay.desktop',
    copyright: 'Copyright © The Belay contributors',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: electron-builder fills these in
    artifactName: 'belay-${version}-${os}-${arch}.${ext}',
    directories: { app: stagedApp, output: 'dist' },
    electronDist,
    electronVersion: readFileSync(join(electronDist, 'version'), 'utf8').trim().replace(/^v/, ''),
    icon: 'resources/icons/app.png',
    publish: null,
    // The prebuilt binaries of node-pty and Koffi use Node-API, so they fit Electron as they are.
    npmRebuild: false,
    asarUnpack: ['node_modules/node-pty/**', 'node_modules/@koromix/**', 'out/main/sandbox/**'],
    afterPack(context) {
      // Electron's welcome app, which electron-builder removes only from a download of its own.
      rmSync(join(context.packager.getResourcesDir(context.appOutDir), 'default_app.asar'), { force: true });
      return setFuses(context);
    },
    extraResources: [
      { from: 'out/paperclip', to: 'paperclip' },
      { from: 'LICENSE', to: 'licenses/belay.txt' },
      { from: 'out/main/THIRD-PARTY.md', to: 'licenses/host.md' },
      { from: 'out/renderer/THIRD-PARTY.md', to: 'licenses/window.md' },
      { from: 'out/phone/THIRD-PARTY.md', to: 'licenses/phone.md' },
      { from: 'out/renderer/THIRD-PARTY-STYLES.md', to: 'licenses/fonts-and-styles.md' },
      { from: 'node_modules/node-pty/LICENSE', to: 'licenses/node-pty.txt' },
      { from: 'node_modules/koffi/LICENSE.txt', to: 'licenses/koffi.txt' },
      { from: join(electronDist, 'LICENSE'), to: 'licenses/electron.txt' },
    ],
    mac: {
      target: ['dmg', 'zip'],
      minimumSystemVersion: '13.0',
      category: 'public.app-category.developer-tools',
      // Elsewhere Chromium's notices are beside the executable. Here they would stay outside the bundle.
      extraResources: [
        ...launcher('belay'),
        { from: join(electronDist, 'LICENSES.chromium.html'), to: 'licenses/chromium.html' },
      ],
    },
    win: { target: ['nsis', 'zip'], extraResources: launcher('belay.cmd') },
    nsis: { oneClick: false, perMachine: false },
    linux: {
      // `linux.mjs` makes the packages. No AppImage: it mounts at a new path each time, and goes away with the process
      // that opened it.
      target: ['dir'],
      // `belay` is the command.
      executableName: EXECUTABLES.linux,
      extraResources: launcher('belay'),
    },
  };
}
