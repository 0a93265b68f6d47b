#!/bin/sh
# Makes sure that the browser tests have a Chromium. Usage: install-chromium.sh PYTHON
set -eu
if command -v chromium >/dev/null || command -v chromium-browser >/dev/null; then
  exit 0
elif [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium fonts-liberation
else
  "$1" -m playwright install chromium
fi
