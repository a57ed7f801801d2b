# micromamba create -f environment.yml && micromamba activate epigap
name: epigap
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=2.0
  - matplotlib-base>=3.10
  - pandas>=2.2
  - jinja2
  - papermill>=2.6
  - ipykernel
  - joblib>=1.4
  - tqdm
  - orjson
  - python-calamine
  - jupyterlab
  - ipywidgets
  - distributed
  - scikit-learn>=1.6
  - nbgrader
  - openpyxl
  - scipy
  - hatchling
  - hypothesis
  - mpmath
  - mypy
  - nbval
  - pytest
  - pytest-xdist
  - ruff
  - pip
  - pip:
      - -e .[studies]
