#!/bin/sh
# Written by `gridci agent hooks`, which replaces it when it is run again.
set -e
@CHECK@
earlier=@EARLIER@
if [ -n "$earlier" ]; then
    exec bash -e "$earlier"
fi
