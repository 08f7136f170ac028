#!/bin/sh
# Runs a command as an ordinary user, in a view of the files that ends with it. scripts/check-desktop.mjs calls it.
set -eu
[ "${LANE_IS_PRIVATE:-}" ] || LANE_IS_PRIVATE=1 exec unshare --mount --propagation private sh "$0" "$@"

# The checkout and Electron may lie in a home that the user cannot enter.
chmod 755 "$LANE_FOLDER"
mkdir "$LANE_FOLDER/checkout" "$LANE_FOLDER/electron" "$LANE_FOLDER/results"
mount --bind "$PWD" "$LANE_FOLDER/checkout"
mount --bind "$LANE_ELECTRON" "$LANE_FOLDER/electron"
export ELECTRON_OVERRIDE_DIST_PATH="$LANE_FOLDER/electron"
PATH=$LANE_FOLDER/checkout/node_modules/node/bin:/usr/sbin:/usr/bin:/sbin:/bin
cd "$LANE_FOLDER/checkout"

# An ordinary user is root only inside the private network's namespace, and becomes themselves again.
[ "${LANE_DEB:-}" ] || exec unshare --map-user="$LANE_UID" --map-group="$LANE_GID" "$@"

# Root really installs the deb and adds a user, on layers over the system's folders.
for system in /etc /opt /usr /var/cache /var/lib /var/log; do
  layer=$LANE_FOLDER/layers$system
  mkdir -p "$layer/upper" "$layer/work"
  mount -t overlay overlay -o "lowerdir=$system,upperdir=$layer/upper,workdir=$layer/work" "$system"
done
dpkg --force-unsafe-io --install "$LANE_DEB" >/dev/null
useradd --no-create-home --home-dir "$HOME" --user-group belay-tester
chown -R belay-tester: "$HOME" "$LANE_FOLDER/results"
exec setpriv --reuid belay-tester --regid belay-tester --init-groups "$@"
