#!/bin/sh
# Boxwood's command line, on the Node that the app carries. It may be reached through a link.
self=$0
[ -L "$self" ] && self=$(command -p readlink -f -- "$self")
case $self in */*) ;; *) self=./$self ;; esac
root=${self%/*}/@ROOT@
runtime=$root/carried/@RUNTIME@
# The snapshot holds only for the V8 options that it was made with.
[ -n "$NODE_OPTIONS" ] && exec "$runtime/bin/node" "$root/bin/boxwood.js" "$@"
exec "$runtime/bin/node" --snapshot-blob "$runtime/@SNAPSHOT@" "$root/bin/boxwood.js" "$@"
