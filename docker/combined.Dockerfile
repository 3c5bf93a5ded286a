# Many Python environments on one base. A step picks its own by putting /opt/environments/NAME/bin
# first on PATH, and otherwise has the base's Python.
FROM {{base}}
USER 0
ENV PIP_NO_CACHE_DIR=off PIP_DISABLE_PIP_VERSION_CHECK=1 NLTK_DATA=/usr/local/share/nltk_data
COPY --from={{micromamba}} /bin/micromamba /opt/cmbuild/micromamba
COPY install.sh /opt/cmbuild/
{{missing}}
{{corpora}}
{{environments}}
COPY names.tsv /opt/cmbuild/
RUN sh /opt/cmbuild/install.sh names
