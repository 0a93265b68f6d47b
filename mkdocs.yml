site_name: Active Inference Cookbook
site_description: Learn and use active inference, with tested recipes that run in the page.

theme:
  name: cookbook

plugins:
  cookbook: {}
  mkdocstrings:
    handlers:
      python:
        options:
          heading_level: 3
          members_order: source
          separate_signature: true
          show_root_heading: true
          show_root_toc_entry: false
          show_signature_annotations: false
          show_source: false
          docstring_section_style: list

markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - md_in_html
  - pymdownx.details

validation:
  links:
    anchors: warn
    absolute_links: warn

nav:
  - index.md
  - Recipes: cookbook/index.md
  - Equations: equations/index.md
  - Docs:
      - Guides:
          - guides/write-a-recipe.md
          - guides/publish.md
      - Reference:
          - reference/recipes.md
