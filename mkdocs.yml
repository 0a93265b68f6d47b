site_name: Active Inference Cookbook
site_description: Learn and use active inference, with tested recipes that run in the page.

theme:
  name: material # with cookbook/site/overrides, which the plugin adds
  font: false # or they would come from another host
  features:
    - navigation.instant
    - navigation.tabs
    - navigation.tabs.sticky
    - navigation.sections
  palette:
    - scheme: default
      toggle: { icon: material/weather-night, name: Switch to dark }
    - scheme: slate
      toggle: { icon: material/white-balance-sunny, name: Switch to light }

plugins:
  cookbook:
    whole_site: true
  search:
    separator: '[\s\-,:;!?=\[\]()"/]+|\.(?!\d)|&[lg]t;' # an equation's number is one word
  mkdocs-jupyter:
    include: [docs/notebooks/*.ipynb]
    ignore: ["*.md"] # or it parses every page, in case that is a notebook
    execute: true
    allow_errors: false
    kernel_name: cookbook-build # cookbook/site/content/kernel.py
    cache: false # its cache misses a change to the engine, so the cookbook keeps its own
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

exclude_docs: glossary/*.toml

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

# Lessons are reached through their chapters.
not_in_nav: |
  learn/chapter/*/*.md
  !learn/chapter/*/index.md

nav:
  - index.md
  - Learn:
      - learn/index.md
      - Chapters:
          - learn/chapter/1/index.md
          - learn/chapter/2/index.md
          - learn/chapter/3/index.md
          - learn/chapter/4/index.md
          - learn/chapter/5/index.md
          - learn/chapter/6/index.md
          - learn/chapter/7/index.md
          - learn/chapter/8/index.md
          - learn/chapter/9/index.md
          - learn/chapter/10/index.md
      - Look up:
          - glossary/index.md
          - models/index.md
      - Notebooks:
          - notebooks/design-a-model.ipynb
          - notebooks/agent-from-scratch.ipynb
          - notebooks/fit-your-data.ipynb
  - Recipes: cookbook/index.md
  - Play:
      - labs/tree.md
      - labs/precision.md
      - labs/free-energy.md
  - Build:
      - Builder: builder/index.md
      - Labs: labs/index.md
      - Studio: studio/index.md
      - Glass: glass/index.md
  - Equations: equations/index.md
  - Fit: fit/index.md
  - Docs:
      - Guides:
          - guides/install.md
          - guides/write-a-recipe.md
          - guides/publish.md
          - guides/cards-in-your-course.md
          - guides/workbench.md
          - guides/from-pymdp-or-spm.md
          - guides/infer-a-sequence.md
          - guides/fit-your-data.md
          - guides/read-your-tables.md
          - guides/fit-your-own-task.md
          - guides/fit-two-public-studies.md
      - Reference:
          - reference/engine.md
          - reference/continuous.md
          - reference/hierarchies.md
          - reference/fitting.md
          - reference/recipes.md
          - reference/commands.md
          - reference/formats.md
          - reference/performance.md
      - Maintainers:
          - reference/development.md
          - reference/runtime.md
          - reference/kit.md
          - reference/labs.md
          - reference/course.md
          - guides/add-terms-and-notebooks.md
