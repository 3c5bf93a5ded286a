# Unpacks a repository, and activates a virtual environment of its own. It is sourced by shell.sh.
# CMBUILD_UV and CMBUILD_MAMBA are programs of the host. CMBUILD_INSTALLED is set if the active environment was
# installed for this run, and CMBUILD_LOCKED if it has all the packages that the run is to use.

set -e
export HOME=$cmbuild_root/home TMPDIR=$cmbuild_root/tmp
mkdir -p "$HOME" "$TMPDIR"
tar -xf "$cmbuild_root/source.tar" --no-same-owner
rm "$cmbuild_root/source.tar"
# Many packages ask git for their version.
if command -v git > /dev/null; then
  git init --quiet
  git -c user.name=cmbuild -c user.email=cmbuild@example.invalid commit --quiet --allow-empty --message snapshot
fi
[ ! -s "$cmbuild_root/changes.patch" ] || git apply --whitespace=nowarn "$cmbuild_root/changes.patch"

cmbuild_python=$(command -v python || command -v python3)
cmbuild_base=${cmbuild_python%/bin/*} cmbuild_venv=$cmbuild_root/venv
if [ -n "${CMBUILD_INSTALLED-}" ] && [[ -n ${VIRTUAL_ENV-} || -f $cmbuild_base/bin/activate ]]; then
  # That environment is read-only. In a copy made of links, pip can replace any package.
  mkdir "$cmbuild_venv"
  cp -a "$cmbuild_base/bin" "$cmbuild_venv"
  for cmbuild_path in "$cmbuild_base"/*; do [[ $cmbuild_path == */bin ]] || cp -as "$cmbuild_path" "$cmbuild_venv"; done
  chmod u+w "$cmbuild_venv/bin"
  find "$cmbuild_venv/bin" -type f -size -20k -exec sed -i "1,3s|/[^ '\"]*/bin/python[0-9.]*|$cmbuild_venv/bin/python|" {} +
else
  "$CMBUILD_UV" --no-config --quiet venv --no-project ${CMBUILD_INSTALLED:+--system-site-packages} --python "$cmbuild_python" "$cmbuild_venv"
fi
export VIRTUAL_ENV=$cmbuild_venv PATH=$cmbuild_venv/bin:$PATH:${CMBUILD_UV%/*}
cmbuild_tools=(pip setuptools wheel)
# Before Python 3.12, a reader's new environment has this setuptools, and much old code depends on that.
[ -n "${CMBUILD_LOCKED-}" ] || cmbuild_tools+=("setuptools<66; python_version < '3.12'" "wheel<0.46; python_version < '3.12'")
[ -x "$cmbuild_venv/bin/pip" ] && python -c 'import setuptools, wheel' 2> /dev/null ||
  "$CMBUILD_UV" --no-config --quiet pip install "${cmbuild_tools[@]}"
# The OpenBLAS in wheels for old Pythons can lose a thread's wake-up, and then spins for ever.
python -c 'import sys; sys.exit(sys.version_info < (3, 8))' || export OPENBLAS_NUM_THREADS=1

if [ -n "${CMBUILD_LOCKED-}" ]; then
  source "$cmbuild_root/locked-installs.sh"
elif [ -n "${CMBUILD_MAMBA-}" ]; then
  export MAMBA_ROOT_PREFIX=$cmbuild_root/conda MAMBA_ALWAYS_YES=true CONDA_CHANNELS=conda-forge
  eval "$("$CMBUILD_MAMBA" shell hook --shell bash)"
  # Anaconda's own channels need a licence, so conda-forge takes their place in an environment file.
  conda() {
    local word words=()
    for word; do
      if [[ $word =~ \.ya?ml$ && -f $word ]]; then
        sed -E "/^channels:/,/^[a-z]/s/(- *|\[|, *)['\"]?(defaults|anaconda)\b['\"]?/\1conda-forge/g" "$word" > "$word.cmbuild.yml"
        word=$word.cmbuild.yml
      fi
      words+=("$word")
    done
    micromamba "${words[@]}"
  }
  mamba() { conda "$@"; }
fi
