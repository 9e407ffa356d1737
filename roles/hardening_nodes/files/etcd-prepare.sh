#!/bin/sh
# Sprayguard: runs as root before etcd starts as the user etcd. Usage: etcd-prepare.sh ENV_FILE RUN_DIR
#
# etcd reads its key anew for every connection, and Kubespray replaces that key with one that only root can read,
# in the middle of each run. So etcd works from copies, which are renewed here.
set -eu
settings=$1
run=$2
umask 027

setting() {
  sed -n "s/^$1=//p" "$settings" | tail -n 1 | tr -d '"\r'
}

# copy NAME VARIABLE...: one file for a certificate and its key, so that etcd never sees half of a new pair.
copy() {
  name=$run/$1
  shift
  [ -n "$(setting "$1")" ] || return 0
  for variable; do
    cat "$(setting "$variable")"
    echo
    echo "$variable=$name" >&3
  done >"$name.new"
  chgrp etcd "$name.new"
  cmp -s "$name.new" "$name" || echo "Renewed $name"
  mv "$name.new" "$name"
}

mkdir -p "$run"
chgrp etcd "$run"
{
  copy client.pem ETCD_CERT_FILE ETCD_KEY_FILE
  copy client-ca.pem ETCD_TRUSTED_CA_FILE
  copy peer.pem ETCD_PEER_CERT_FILE ETCD_PEER_KEY_FILE
  copy peer-ca.pem ETCD_PEER_TRUSTED_CA_FILE
} 3>"$run/env.new"
mv "$run/env.new" "$run/env"

# A restore, or a time under stock Kubespray, leaves files that belong to root.
[ "${3:-}" != --certificates-only ] || exit 0
for variable in ETCD_DATA_DIR ETCD_WAL_DIR; do
  folder=$(setting $variable)
  [ -n "$folder" ] || continue
  (umask 022 && mkdir -p "$folder")
  chown -R -h etcd:etcd "$folder/"
  chmod 0700 "$folder"
done
