#!/bin/sh
# Provides Firefox for the full tests: the one on the PATH, else Debian's package as root.
# Failing both, Selenium downloads one when the tests start. tests/browser/firefox.py finds a driver.
set -eu

if command -v firefox-esr >/dev/null || command -v firefox >/dev/null; then
    exit 0
fi
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    if apt-cache show firefox-esr >/dev/null 2>&1; then
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends firefox-esr
    fi
fi
