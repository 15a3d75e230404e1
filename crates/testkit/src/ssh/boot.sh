# Process 1 of a host, as root of its own user, network, mount and process namespaces.
set -eu
root=$1 disk=$2 name=$3 programs=$4
PATH=/usr/sbin:/usr/bin:/sbin:/bin

ip link set lo up

mount --bind "$programs" "$disk/$name/programs"
mount --bind "$disk/passwd" /etc/passwd
# What a login would otherwise run of the real machine's.
for file in /etc/profile /etc/bash.bashrc /etc/ssh/sshrc; do
    if [ -e $file ]; then mount --bind /dev/null $file; fi
done
# These two hide the laptop's files and its spools.
mount --rbind "$disk" "$root"
mount --bind "$root/tmp" /tmp
# Codex's sandbox masks a folder in /tmp under every path that the mount table gives it.
mkdir -p "$disk/tmp"
mount --bind /tmp "$disk/tmp"
cd "$root"

# As root, sshd would switch to users that this namespace does not have.
unshare --map-user=1000 --map-group=1000 /usr/sbin/sshd -D -e -f "$root/sshd_config" &

# The shell reaps orphans while it waits. When it ends, the kernel kills every process of the host.
"$name/programs/examples/socket-lender"
exit
