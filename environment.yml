# From the checkout:  conda env create -f environment.yml  &&  conda activate clustering-course
name: clustering-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - alembic>=1.13
  - babel>=2.14
  - filelock>=3.13
  - ipython>=8.18
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.4
  - jupyter_client>=8.6
  - jupyter_core>=5.7
  - jupyter_server>=2.14
  - jupyterlab>=4.4
  - jupyterlab_server>=2.27.1
  - latex2mathml>=3.77
  - lazy-loader>=0.4
  - markdown-it-py>=3
  - markupsafe>=2.1
  - matplotlib-base>=3.9
  - mdit-py-plugins>=0.4.2
  - nbclient>=0.10
  - nbconvert>=7.16.6
  - nbformat>=5.10
  - nbgrader>=0.9.5,<0.10
  - numba>=0.61
  - numpy>=2.0
  - packaging>=24
  - pandas>=2.2
  - platformdirs>=4
  - psutil>=6
  - pyarrow>=17
  - python-calamine>=0.3
  - python-dateutil>=2.9
  - scikit-learn>=1.6
  - scipy>=1.13
  - sqlalchemy>=2
  - statsmodels>=0.14.2
  - threadpoolctl>=3.5
  - tornado>=6.4
  - tqdm>=4.66
  - traitlets>=5.14
  - typer>=0.17.5
  - yfinance>=1.2,<2
  # To run the tests
  - dask-core
  - distributed
  - hmmlearn
  - hypothesis
  - openpyxl
  - pytest
  - pytest-xdist
  # The course itself, from this folder
  - pip
  - pip:
      - --editable .
