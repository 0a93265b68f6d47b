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

nav:
  - index.md
  - Recipes: cookbook/index.md
  - Labs:
      - The Self-Evidencing Tree: labs/tree.md
      - Free energy by hand: labs/free-energy.md
  - Equations: equations/index.md
  - Fit: fit/index.md
  - Docs:
      - Guides:
          - guides/write-a-recipe.md
          - guides/publish.md
          - guides/from-pymdp-or-spm.md
          - guides/infer-a-sequence.md
          - guides/fit-your-data.md
          - guides/fit-your-own-task.md
          - guides/fit-two-public-studies.md
      - Reference:
          - reference/engine.md
          - reference/continuous.md
          - reference/hierarchies.md
          - reference/fitting.md
          - reference/recipes.md
          - reference/labs.md
          - reference/runtime.md
