- id: derive
  name: derive
  description: Prove or refute each step of the derivations in Markdown, LaTeX and notebook files.
  entry: derive check --quiet
  args: ["--"]  # a file name may start with a dash
  language: python
  files: \.(md|markdown|qmd|Rmd|tex|ipynb)$
  require_serial: true  # derive spreads the files over the cores itself
