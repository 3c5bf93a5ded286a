# The trusted mapping from modules to packages on PyPI. For a module that is not here, a package
# is installed only if it is proved: see finding/package-finder.ts.

# The package has the module's name.
same: >-
  accelerate aiohttp albumentations altair anndata arviz astropy astroquery autograd autokeras bokeh
  boto3 bottleneck branca cartopy catboost category_encoders chainer chardet click cloudpickle
  colorama colorcet contextily contractions cufflinks cvxopt cvxpy cycler d2l d2lzh dash dask
  datasets datashader datatable deap decorator diffusers dill distributed dlib dtreeviz duckdb
  easydict efficientnet efficientnet_pytorch einops eli5 emcee emoji et_xmlfile evaluate fastai
  fastai2 fastcore fastparquet fastprogress fasttext featuretools fiona flask flax folium fsspec
  ftfy future fuzzywuzzy gensim geopandas geopy gradio graphviz gym gymnasium h2o h5py haversine
  hdbscan hmmlearn holidays holoviews html5lib httpx huggingface_hub hvplot hyperopt igraph ijson
  imagecodecs imagehash imageio imgaug import_ipynb imutils inflect ipykernel ipyleaflet ipyparallel
  ipython_genutils ipywidgets jax jaxlib jieba jinja2 joblib jsonschema jupyter_client kaggle
  kagglehub keras keras_applications keras_cv keras_nlp keras_preprocessing keras_tuner kornia
  langdetect lasagne librosa lifelines lightgbm lightning lime line_profiler livelossplot lmdb lmfit
  loguru lxml markdown matplotlib matplotlib_inline matplotlib_venn memory_profiler missingno mlflow
  mlxtend mne more_itertools moviepy mpld3 mpmath multiprocess mxnet natsort nbconvert nbformat
  networkx nibabel nilearn nltk nose numba numexpr numpy numpyro omegaconf onnx onnxruntime openai
  openpyxl optax optuna packaging pandarallel pandas pandas_datareader pandas_profiling pandasql
  panel patsy peft pingouin pint pip plotly plotly_express plotnine pmdarima polars praw
  pretrainedmodels prettytable prophet psutil pyarrow pycocotools pycountry pydantic pydicom pydot
  pydotplus pydub pygame pygments pymc pymc3 pymongo pynndescent pyod pyparsing pyproj pyspark
  pytesseract pytest pythreejs pytorch_lightning pytorch_tabnet pytz pyvista rasterio regex requests
  rich s3fs safetensors scanpy scikeras scipy scrapy seaborn segmentation_models
  segmentation_models_pytorch selenium sentence_transformers sentencepiece setuptools shap shapely
  simplejson simpy six skorch sktime soundfile spacy sqlalchemy squarify statsmodels streamlit sympy
  tables tabulate tensorboard tensorflow tensorflow_addons tensorflow_datasets tensorflow_hub
  tensorflow_io tensorflow_probability tensorflow_text termcolor textblob textstat tez tflearn
  theano threadpoolctl tifffile timm tokenizers toml toolz torch torchaudio torchdistill torchinfo
  torchmetrics torchsummary torchtext torchvision torchviz tornado tpot tqdm traitlets transformers
  tsfresh tweepy typing_extensions ujson ultralytics uncertainties unidecode urllib3 vega_datasets
  wandb watermark wget wordcloud xarray xgboost xlrd xlsxwriter xlwt xmltodict ydata_profiling
  yellowbrick yfinance zarr

# The longest matching prefix wins.
renamed:
  absl: absl-py
  attr: attrs
  Augmentor: augmentor
  bayes_opt: bayesian-optimization
  Bio: biopython
  bs4: beautifulsoup4
  chart_studio: chart-studio
  community: python-louvain
  Crypto: pycryptodome
  cv2: opencv-python-headless
  Cython: cython
  cython: cython
  dateutil: python-dateutil
  docx: python-docx
  dotenv: python-dotenv
  faiss: faiss-cpu
  fitz: pymupdf
  git: gitpython
  google.cloud.bigquery: google-cloud-bigquery
  google.cloud.storage: google-cloud-storage
  google.protobuf: protobuf
  Image: pillow
  imblearn: imbalanced-learn
  IPython: ipython
  iterstrat: iterative-stratification
  kerastuner: keras-tuner
  Levenshtein: levenshtein
  mpl_toolkits: matplotlib
  mpl_toolkits.basemap: basemap
  mpl_finance: mpl-finance
  netCDF4: netcdf4
  OpenGL: pyopengl
  ot: pot
  past: future
  PIL: pillow
  pkg_resources: setuptools
  progressbar: progressbar2
  psycopg2: psycopg2-binary
  pylab: matplotlib
  pyLDAvis: pyldavis
  PyPDF2: pypdf2
  pyro: pyro-ppl
  pywt: pywavelets
  pyximport: cython
  scikitplot: scikit-plot
  serial: pyserial
  SimpleITK: simpleitk
  skimage: scikit-image
  sklearn: scikit-learn
  skmultilearn: scikit-multilearn
  skopt: scikit-optimize
  spellchecker: pyspellchecker
  surprise: scikit-surprise
  tensorboardX: tensorboardx
  ternary: python-ternary
  umap: umap-learn
  vaderSentiment: vadersentiment
  yaml: pyyaml
  zmq: pyzmq

# A package that cannot be used without another, and does not say so.
needs:
  keras: tensorflow
  keras-tuner: tensorflow
  tensorflow-addons: tensorflow
  tensorflow-hub: tensorflow
  tensorflow-io: tensorflow
  plotly: nbformat
  seaborn: scipy

# Where code holds this text, a library imports the package on its behalf.
implied:
  .plot(: matplotlib
  .plot.: matplotlib
  .hist(: matplotlib
  .boxplot(: matplotlib
  .background_gradient(: matplotlib
  .style.: jinja2
  .kde(: scipy
  read_excel(: openpyxl
  to_excel(: openpyxl
  # Until 2020 pandas read every workbook with this.
  .read_excel(: xlrd
  .xls': xlrd
  .xls": xlrd
  read_html(: lxml
  read_hdf(: tables
  to_hdf(: tables
  _parquet(: pyarrow
  _feather(: pyarrow
  .to_markdown(: tabulate
  ).style: jinja2
  df.style: jinja2
  .style.format: jinja2
  .style.apply: jinja2
  .style.map: jinja2
  .style.background_: jinja2
  .style.highlight_: jinja2
  .style.bar: jinja2
  .style.set_: jinja2
  .style.hide: jinja2
  .to_latex(: jinja2
  imread(: pillow
  imresize(: pillow
  load_sample_image: pillow
  fetch_lfw_: pillow
  tqdm.notebook: ipywidgets
  tqdm_notebook: ipywidgets
  # What has since been split off, or is needed by the code that takes its place.
  IPython.html: ipywidgets
  IPython.nbformat: nbformat
  lowess=True: statsmodels
  logistic=True: statsmodels
  robust=True: statsmodels

# Names given to `pip install` that are retired, or are one of several builds of the same module.
replaced:
  sklearn: scikit-learn
  pil: pillow
  bs4: beautifulsoup4
  opencv-python: opencv-python-headless
  opencv-contrib-python: opencv-python-headless
  opencv-contrib-python-headless: opencv-python-headless
  tensorflow-gpu: tensorflow
  pytorch: torch

# Modules that went to another package. That is installed only once the old import has failed.
moved:
  fbprophet: prophet
  astropy.extern.six: six
  IPython.parallel: ipyparallel
  matplotlib.externals.six: six
  matplotlib.finance: mpl_finance
  pandas.io.data: pandas_datareader.data
  pandas.io.wb: pandas_datareader.wb
  pandas_profiling: ydata_profiling
  plotly.grid_objs: chart_studio.grid_objs
  plotly.plotly: chart_studio.plotly
  plotly.widgets: chart_studio.widgets
  scipy._lib.six: six
  scipy.lib.six: six
  sklearn.externals.six: six

# Modules that have left the standard library, and the package that still has each.
removed:
  aifc: standard-aifc
  asyncore: pyasyncore
  audioop: audioop-lts
  cgi: legacy-cgi
  distutils: setuptools
  imghdr: standard-imghdr
  imp: zombie-imp
  pipes: standard-pipes
  sunau: standard-sunau
  xdrlib: standard-xdrlib

# A package of the same name is not what code means by these. Most are names that projects give their own modules.
generic: >-
  analysis apex api app args base build client common conf config configs configuration constants core credentials
  cudf cuml cupy custom data database dataloader dataset db demo docs engine env environment eval evaluation example examples
  experiment experiments features func funcs function functions google graph helper helper_functions helpers keys
  layers lib libs load loader log logger loss losses main metrics misc model models module modules net network
  networks new nn options parameters params paths pipeline plot plots plotting preprocess preprocessing process
  processing project run script scripts secret server settings setup shared simulation solution solutions source
  src stats support test testing tests tool tools torch_xla train trainer training transforms user util utilities utility
  utils vis visualization visualize visuals viz

# Only a hosted platform has these.
platform: google.colab kaggle_datasets kaggle_secrets kaggle_web_client learntools

# The standard library of Python 2 alone.
python2: >-
  BaseHTTPServer CGIHTTPServer ConfigParser Cookie HTMLParser Queue SimpleHTTPServer SocketServer
  StringIO Tkinter UserDict UserList UserString __builtin__ anydbm cPickle cStringIO commands
  cookielib copy_reg exceptions htmlentitydefs httplib md5 robotparser sets sgmllib sha thread
  tkFileDialog tkMessageBox urllib2 urlparse xmlrpclib

# The standard library of any Python 3.
standard: >-
  __future__ __main__ _pickle _thread abc aifc annotationlib antigravity argparse array ast asynchat
  asyncio asyncore atexit audioop base64 bdb binascii binhex bisect builtins bz2 cProfile calendar
  cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall compression
  concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses
  datetime dbm decimal difflib dis distutils doctest dummy_threading email encodings ensurepip enum
  errno faulthandler fcntl filecmp fileinput fnmatch formatter fractions ftplib functools gc
  genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib
  imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale
  logging lzma macpath mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt
  multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os
  ossaudiodev parser pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix
  posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri
  random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex
  shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants
  sre_parse ssl stat statistics string stringprep struct subprocess sunau symbol symtable sys
  sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit
  tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing
  unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref
  xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo
