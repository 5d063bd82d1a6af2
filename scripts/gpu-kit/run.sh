#!/bin/sh
# Checks WebGPU on this machine's GPU, times it, and prints a report. It takes --count, --dim and --queries.
case $0 in */*) kit=${0%/*} ;; *) kit=. ;; esac
kit=$(CDPATH='' cd "$kit" && pwd) || exit 1
unset NODE_OPTIONS
# The kit has no cache, and must not find that of an installed Boxwood.
export BOXWOOD_ROOT="$kit" BOXWOOD_HOME="$kit/none"
# Containers often have NVIDIA's driver in /usr/local/nvidia, where neither loader looks.
export XDG_DATA_DIRS="${XDG_DATA_DIRS:-/usr/local/share:/usr/share}:/usr/local/nvidia/share"
export __EGL_VENDOR_LIBRARY_DIRS="${__EGL_VENDOR_LIBRARY_DIRS:-/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d:/usr/local/nvidia/share/glvnd/egl_vendor.d}"
exec "$kit/bin/node" "$kit/report.mjs" "$@"
