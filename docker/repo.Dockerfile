# A base for running papers' repositories: Python with compilers, and the tools that READMEs take for granted.
ARG BASE=python:3.11
FROM $BASE
RUN apt-get update \
 && apt-get install -y --no-install-recommends build-essential ca-certificates cmake curl git libgl1 unzip wget \
 && rm -rf /var/lib/apt/lists/*
