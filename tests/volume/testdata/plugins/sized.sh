#!/bin/sh
# A host volume plugin that, unlike mkdir, reports a size.
set -eu
case "$1" in
fingerprint) echo '{"version": "1.0.0"}' ;;
create)
	mkdir -p "$DHV_VOLUMES_DIR/$DHV_VOLUME_ID"
	printf '{"path": "%s", "bytes": %s}\n' "$DHV_VOLUMES_DIR/$DHV_VOLUME_ID" "$DHV_CAPACITY_MIN_BYTES"
	;;
delete) rm -rf "${DHV_VOLUMES_DIR:?}/${DHV_VOLUME_ID:?}" ;;
esac
