"""`<!-- embed: install -->`: the command that installs the light edition from this site."""

from html import escape

from cookbook.edition import LIGHT_WHEEL, SITE
from cookbook.site.pages import Site
from cookbook.site.templating import ROOT
from cookbook.site.wheel import light_wheel


def embed(site: Site) -> str:
    return (
        '<cb-install><pre><code style="white-space:pre-wrap;word-break:break-all;user-select:all">'
        f"pip install {escape(SITE)}{LIGHT_WHEEL}</code></pre></cb-install>"
        f'<p>You can also <a href="{ROOT}{LIGHT_WHEEL}" download>download the wheel</a>, and give '
        "<code>pip install</code> the name of that file.</p>"
    )


def files(site: Site) -> dict[str, bytes]:
    return {LIGHT_WHEEL: light_wheel()}
