"""Computed parts of pages. `<!-- embed: NAME ARGUMENTS -->` in a page calls the module NAME.

A module defines any of:

- `embed(site, *arguments)`: the HTML that replaces the comment;
- `files(site)`: generated pages and assets, by path;
- `decorate(site, html, path)`: a change to every page.
"""
