# The same course through conda-forge. Create it from this folder.
name: logreg-course
channels:
  - conda-forge
dependencies:
  - python >=3.14,<3.15
  - alembic >=1.13
  - chardet >=7.4.1
  - dateparser >=1.2
  - filelock >=3.13
  - h5py >=3.11
  - ipython >=8.18
  - ipywidgets >=8.1
  - jinja2 >=3.1
  - jupyterlab >=4.2.7
  - latex2mathml >=3.77
  - lazy-loader >=0.4
  - markdown-it-py >=3.0
  - markupsafe >=2.1
  - matplotlib-base >=3.10.7
  - mdit-py-plugins >=0.4
  - nbclient >=0.10
  - nbformat >=5.10
  - nbgrader >=0.9.5,<0.9.7
  - nh3 >=0.3
  - numpy >=2.0
  - pillow >=10.3
  - platformdirs >=4.2
  - pyyaml >=6.0
  - requests >=2.31
  - sqlalchemy >=2.0
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - traitlets >=5.14
  - python-tzdata >=2024.1
  # For the tests.
  - hypothesis
  - jupytext
  - nbval
  - pytest
  - pytest-xdist >=3.8
  - scikit-learn
  - statsmodels >=0.15
  - pip >=24.2
  - pip:
      - playwright
      - --editable .
