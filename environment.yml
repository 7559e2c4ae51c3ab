# conda env create -f environment.yml && conda run -n polyteach --no-capture-output polyteach lab
name: polyteach
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9
  - charset-normalizer>=3.3
  - click>=8.2
  - ipykernel>=6.29
  - ipython>=8.20
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyter_client>=8.6
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - lazy-loader>=0.4
  - markdown-it-py>=3.0
  - matplotlib-base>=3.10
  - nbclient>=0.10
  - nbconvert-core>=7.16
  - nbformat>=5.10
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=10.0
  - plotly>=6.0
  - psutil>=5.9
  - pygments>=2.17
  - python-calamine>=0.3
  - rich>=13.7
  - scipy>=1.14
  - statsmodels>=0.14.4
  - threadpoolctl>=3.5
  - traitlets>=5.14
  - pip
  - pip:
      - .
