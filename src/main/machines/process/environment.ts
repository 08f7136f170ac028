export type Environment = Record<string, string>;

/** Marks every process that a host starts, so that it can be found after leaving its process group. */
export const MARKER_VARIABLE = 'BELAY_PROCESS';

/** Set on a host that is started on demand, by whichever command or IDE needed one first. */
export const BACKGROUND_VARIABLE = 'BELAY_BACKGROUND';

const SYSTEM = `HOME USER LOGNAME SHELL TMPDIR TMP TEMP TZ TERM COLORTERM LANG LANGUAGE LC_* XDG_* DISPLAY
  WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK EDITOR VISUAL BROWSER BELAY_HOME`;
const WINDOWS = `SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE USERNAME USERDOMAIN HOMEDRIVE HOMEPATH APPDATA
  LOCALAPPDATA PROGRAMDATA PROGRAMFILES* PROGRAMW6432 COMMONPROGRAM* PSMODULEPATH PROCESSOR_* NUMBER_OF_PROCESSORS OS`;
const NETWORK = `HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
  REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`;
const TOOLCHAINS = `PATH NVM_DIR NVM_BIN FNM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL DENO_DIR ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
  PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX PYTHONPATH GOPATH GOROOT GOBIN CARGO_HOME RUSTUP_HOME JAVA_HOME MAVEN_HOME
  GRADLE_USER_HOME ANDROID_HOME DOTNET_ROOT RBENV_ROOT GEM_HOME GEM_PATH HOMEBREW_PREFIX SDKROOT DEVELOPER_DIR CC CXX
  PKG_CONFIG_PATH NIX_PATH NIX_PROFILES NIX_SSL_CERT_FILE LOCALE_ARCHIVE`;
/** How Belay itself is found and started. */
const INSTALLATION = 'BELAY_* ELECTRON_OVERRIDE_DIST_PATH APPIMAGE APPDIR';

const namesIn = (...lists: string[]): string[] => lists.join(' ').split(/\s+/);
const ALWAYS_PASSED = namesIn(SYSTEM, WINDOWS, NETWORK, TOOLCHAINS);

/** Case is ignored: Windows does, and proxy variables come in both. */
function matchesAny(name: string, patterns: readonly string[]): boolean {
  const upper = name.toUpperCase();
  return patterns.some((pattern) =>
    pattern.endsWith('*') ? upper.startsWith(pattern.slice(0, -1).toUpperCase()) : upper === pattern.toUpperCase(),
  );
}

/** The one place where a child's environment is decided. */
export function childEnvironment(
  base: Environment,
  pass: readonly string[],
  drop: readonly string[] = [],
): Environment {
  const allowed = [...ALWAYS_PASSED, ...pass];
  const refused = ['ELECTRON_RUN_AS_NODE', MARKER_VARIABLE, ...drop];
  return Object.fromEntries(
    Object.entries(base).filter(([name]) => matchesAny(name, allowed) && !matchesAny(name, refused)),
  );
}

/** Those that describe the user's session and Belay's installation, and are the same in every project. */
export function sessionVariables(env: Environment): Environment {
  return variablesNamed(env, namesIn(SYSTEM, WINDOWS, INSTALLATION));
}

/** Those that say where tools and their settings are, and so hold no secret. */
export function locatingVariables(env: Environment): Environment {
  return variablesNamed(env, namesIn(TOOLCHAINS, 'XDG_CONFIG_HOME XDG_DATA_HOME'));
}

export function variablesNamed(env: Environment, patterns: readonly string[]): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => matchesAny(name, patterns)));
}

/** A plain copy, in which Windows' `Path` reads as `PATH`. */
export function copyEnvironment(env: NodeJS.ProcessEnv, platform: NodeJS.Platform = process.platform): Environment {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined ? [] : [[platform === 'win32' ? name.toUpperCase() : name, value]],
    ),
  );
}

/** Reads the NUL-separated form of `env -0` and `/proc/PID/environ`. */
export function parseEnvironment(text: string): Environment {
  return Object.fromEntries(
    text.split('\0').flatMap((entry) => {
      const split = entry.indexOf('=');
      return split > 0 ? [[entry.slice(0, split), entry.slice(split + 1)]] : [];
    }),
  );
}
