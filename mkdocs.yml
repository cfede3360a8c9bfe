# `mkdocs serve` previews the book, and `mkdocs build --strict` writes it to site/.
# There is no `nav` here: docs/hooks/export.py makes one for each language from the folders.
site_name: HelloAgents Lite
site_description: A Jupyter workbook that teaches how to build LLM agents from scratch.

exclude_docs: |
  /downloads/
  /hooks/
  /overrides/
  /runner/
  /runtime/
  zh.po

watch:
  - notebooks
  - helloagents_lite

hooks:
  - docs/hooks/mkdocs_hooks.py
  - docs/downloads/repository.py
  - docs/runner/hook.py # the Run buttons, if Node.js is installed

# docs/hooks/finishing.py checks the links, since MkDocs would not look in the lessons.
validation:
  omitted_files: ignore # a file that a lesson links to has a page, but no place in the navigation
  links: { not_found: ignore, anchors: ignore, absolute_links: ignore, unrecognized_links: ignore }

theme:
  name: material
  custom_dir: docs/overrides
  font: false # web fonts would come from another host
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle:
        icon: material/weather-night
        name: Switch to dark mode
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle:
        icon: material/weather-sunny
        name: Switch to light mode

extra_css:
  - assets/theme.css
  - assets/lesson.css
  - assets/home.css
  - assets/languages.css

extra_javascript:
  - assets/place.js

# There is no `repo_url`, with which every page would call GitHub's API. The book links to Git's
# `origin`, or to a `repository` that is given here.
extra:
  alternate: true # shows overrides/partials/alternate.html, the language switch
  polyfills:
    # Without a script whose address has "iframe-worker", `offline` loads one from another host.
    - assets/search.js#iframe-worker

plugins:
  - offline # so that links and search work in a folder with no server
  - search # gathers the text, which assets/search.js searches
  - mkdocs-jupyter:
      include: ["*.ipynb"]
      ignore: ["*.md"] # or it would try to read each as a notebook
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: google
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

markdown_extensions:
  - admonition
  - attr_list
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: "#"
      permalink_title: ""
      toc_depth: 3
      # The default drops Chinese characters from a heading's id.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }
