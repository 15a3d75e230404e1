# Makes sure of the programs that a host needs. For root on Debian it installs them, and starts no service.
set -eu
PATH=$PATH:/usr/sbin:/sbin

missing=
[ -x /usr/sbin/sshd ] || missing="$missing openssh-server"
[ -x /usr/bin/ssh ] || missing="$missing openssh-client"
command -v ip >/dev/null || missing="$missing iproute2"
[ -n "$missing" ] || exit 0

if [ "$(id -u)" != 0 ] || ! grep -qx ID=debian /etc/os-release; then
    echo "The tests of hosts need these packages, as Debian names them:$missing" >&2
    exit 1
fi

# Debian's packages ask this program whether they may start a service. Status 101 says no.
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
    trap 'rm $policy' EXIT
    printf '#!/bin/sh\nexit 101\n' >$policy
    chmod +x $policy
fi
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $missing
# Nor may it start with the machine.
case $missing in *openssh-server*) update-rc.d ssh disable ;; esac
