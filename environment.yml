# The packages of pyproject.toml, from conda-forge. tests/test_packaging.py keeps the two the same.
# micromamba create -f environment.yml && micromamba activate epigap
name: epigap
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Binder reads "python=3.x", and ignores ">=".
  - python=3.11
  - numpy>=2.0
  - matplotlib-base>=3.10
  - pandas>=2.2.2
  - jinja2>=3.1
  - markupsafe>=2.1.2
  - markdown-it-py>=3.0
  - mdit-py-plugins>=0.4.1
  - latex2mathml>=3.77
  - nh3>=0.2.22
  - papermill>=2.6
  - nbformat>=5.9
  - jupyter_client>=8.1
  - jupyter_core>=5.7
  - ipykernel>=6.29
  - ipython>=8.13.1
  - joblib>=1.4
  - filelock>=3.13
  - pyyaml>=6.0.1
  - openpyxl>=3.1
  # lab
  - jupyterlab>=4.2
  - ipywidgets>=8.1
  # dask
  - distributed>=2024.5
  # learn
  - scikit-learn>=1.6
  # studies
  - scipy>=1.13
  - threadpoolctl>=3.1
  - tqdm>=4.66
  # classroom
  - nbgrader>=0.9.5
  # book
  - sphinx>=8.1
  - myst-nb>=1.2
  - furo>=2024.8.6
  - beautifulsoup4>=4.13.1
  # test
  - hatchling
  - hypothesis
  - mpmath
  - mypy
  - nbval
  - packaging
  - pillow
  - pytest
  - pytest-xdist
  - ruff
  # epigap itself, and the two packages of data that its studies pin
  - pip
  - pip:
      - -e .[studies]
