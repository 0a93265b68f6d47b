"""The MkDocs plugin. It builds the whole cookbook, or puts cards into somebody else's site."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mkdocs.config import base, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import get_toc

from cookbook.locations import CONTENT
from cookbook.site import material
from cookbook.site.assets import built_assets
from cookbook.site.assets.offline import write_offline
from cookbook.site.content.notebooks import notebook_page
from cookbook.site.guest import Guest
from cookbook.site.markup import EXTENSIONS
from cookbook.site.pages import EMBED, Site
from cookbook.site.pictures import palette_css
from cookbook.site.publishing import WriteAside

log = get_plugin_logger(__name__)


class Options(base.Config):  # type: ignore[no-untyped-call]
    recipes = config_options.ListOfItems(config_options.Dir(exists=True), default=[])
    only = config_options.Type(str, default="*")
    whole_site = config_options.Type(bool, default=False)


@contextmanager
def _reported(place: str = "") -> Iterator[None]:
    """MkDocs prints a `PluginError` as a sentence, and a server outlives it."""
    try:
        yield
    except ValueError as error:
        raise PluginError(f"{place}{error}") from error


class CookbookPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    """What `plugins: [cookbook]` loads. It adds one of the two plugins below."""

    def on_config(self, config: MkDocsConfig) -> None:
        builder = WholeSite() if self.config.whole_site else Cards()
        builder.config = self.config
        config.plugins["cookbook-pages"] = builder
        guest = not self.config.whole_site
        config.plugins["cookbook-write-aside"] = WriteAside(self.config.recipes, guest)
        if guest:
            return
        material.override(config.theme)
        config.markdown_extensions += [e for e in EXTENSIONS if e not in config.markdown_extensions]
        config.mdx_configs.update(EXTENSIONS)

    def on_serve(self, server: LiveReloadServer, /, **_: Any) -> None:
        for folder in (CONTENT / "recipes", *self.config.recipes):
            server.watch(str(folder))


class Cards(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    """Fills in the cards that a site's pages embed, and changes nothing else about it."""

    def on_pre_build(self, **_: Any) -> None:
        with _reported():
            self._guest = Guest(map(Path, self.config.recipes))

    @event_priority(-100)
    def on_page_content(self, html: str, /, *, page: Page, files: Files, **_: Any) -> str:
        addresses = (file.url.removeprefix("./") for file in files.documentation_pages())
        with _reported(f"{page.file.src_uri}: "):
            return self._guest.finish(html, "../" * page.url.count("/"), addresses)

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        self._guest.publish(Path(config.site_dir))


class WholeSite(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    """Hands `pages.Site` to MkDocs."""

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        with _reported():
            self._assets = built_assets()
            self._site = Site(
                Path(config.docs_dir), map(Path, self.config.recipes), self.config.only
            )
        config.extra.update(assets=self._assets, palette=palette_css())

    @event_priority(-100)
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        material.drop_unused(files)
        with _reported():
            for path, content in self._site.files().items():
                unlisted = InclusionLevel.NOT_IN_NAV
                files.append(File.generated(config, path, content=content, inclusion=unlisted))

    @event_priority(-100)
    def on_page_markdown(self, text: str, /, *, page: Page, **context: Any) -> None:
        """Supply the HTML of the pages that Markdown should not render."""
        if page.file.src_uri.endswith(".ipynb"):

            def convert() -> str:
                page.render(**context)  # mkdocs-jupyter's, which runs the notebook
                return str(page.content)

            with _reported(f"{page.file.src_uri}: "):
                path = Path(context["config"].docs_dir, page.file.src_uri)
                page.meta = notebook_page(path, convert, self.config.only)
            page.title, page.content = page.meta["title"], page.meta.pop("content")
        elif page.file.generated_by and not EMBED.sub("", text).strip():
            page.content = text  # a stub: to set Markdown up for each would slow a rebuild
        else:
            return
        page.toc = get_toc([])
        page.render = lambda config, files: None  # type: ignore[method-assign]

    @event_priority(-100)
    def on_page_content(self, html: str, /, *, page: Page, **_: Any) -> str:
        with _reported(f"{page.file.src_uri}: "):
            html = self._site.finish(html, page.url)
        while self._site.warnings:
            log.warning("%s: %s", page.file.src_uri, self._site.warnings.pop())
        return html

    @event_priority(100)
    def _before_search(self, _: Any, /, *, page: Page, **__: Any) -> None:
        material.frame(page)
        self._content, page.content = page.content, material.searchable(page)

    @event_priority(-100)
    def _after_search(self, _: Any, /, *, page: Page, **__: Any) -> None:
        page.content = self._content

    on_page_context = CombinedEvent(_before_search, _after_search)

    @event_priority(-100)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        target = Path(config.site_dir)
        shutil.copytree(self._assets.directory, target / "assets", dirs_exist_ok=True)
        write_offline(target, self._assets)
