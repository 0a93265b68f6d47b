"""Headless Firefox under Selenium. Playwright can drive only its own patched build."""

import shutil
import subprocess

from selenium import webdriver

from cookbook.site.assets import cache

GECKODRIVER = "geckodriver=0.37.1"


def launch_firefox():
    """The Firefox on the PATH. Selenium itself fetches a browser or driver that is not found."""
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox") or ""
    return webdriver.Firefox(options, webdriver.FirefoxService(_geckodriver()))


def _geckodriver():
    on_path = shutil.which("geckodriver")
    if on_path or not shutil.which("micromamba"):
        return on_path

    def install(out):
        command = ["micromamba", "create", "-qy", "-c", "conda-forge", "-p", out / "env"]
        subprocess.run([*command, GECKODRIVER], check=True)

    return str(
        cache.folder(cache.entry("geckodriver", GECKODRIVER), install) / "env/bin/geckodriver"
    )
