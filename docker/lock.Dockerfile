# One Python environment. Large packages have layers of their own, in a fixed order, so that images
# share whatever they begin with.
FROM {{base}}
ENV PIP_NO_CACHE_DIR=off PIP_DISABLE_PIP_VERSION_CHECK=1 NLTK_DATA=/usr/local/share/nltk_data
{{install}}
{{corpora}}
