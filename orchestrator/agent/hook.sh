#!/bin/sh
# Written by `gridci agent hooks`, which replaces it when it is run again.
set -e
@CHECK@
earlier=@EARLIER@
case $earlier in
"") ;;
*.sh) exec bash -e "$earlier" ;;
*) exec "$earlier" ;;
esac
