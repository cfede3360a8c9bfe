name: Book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements*.txt
      - uses: actions/setup-node@v4 # Without it the book would have no Run buttons.
        with:
          node-version: "20"
      # The pins choose the versions. The pages come from stored outputs, and the lessons
      # run only under Pyodide, to find out which of their cells get a Run button.
      - run: pip install --constraint requirements-all.txt --editable '.[book]' playwright
      - run: python -m mkdocs build --strict
      - name: Add the EPUB and the PDF of each language
        run: | # The runner comes with Chromium.
          sudo apt-get update -q
          sudo apt-get install -y -q pandoc fonts-noto-cjk fonts-liberation fonts-lmodern
          python docs/downloads/ebooks.py site
      - name: Offer the book as a download, for mirrors and offline reading
        uses: actions/upload-artifact@v4
        with:
          name: book
          path: site
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  # A job of its own, so that a figure which EPUB does not allow cannot hold the site back.
  epubcheck:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: book
      - run: sudo apt-get update -q && sudo apt-get install -y -q epubcheck
      - run: for book in *.epub; do java -jar /usr/share/java/epubcheck.jar "$book"; done

  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
