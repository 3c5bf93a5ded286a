# Unpacks a repository, and activates a fresh virtual environment. It is sourced by shell.sh.
# CMBUILD_UV and CMBUILD_MAMBA are programs of the host. UV_EXCLUDE_NEWER is set for a dated run.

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

"$CMBUILD_UV" --no-config --quiet venv --no-project --python "$(command -v python || command -v python3)" "$cmbuild_root/venv"
source "$cmbuild_root/venv/bin/activate"
"$CMBUILD_UV" --no-config --quiet pip install pip setuptools wheel

if [ -n "${UV_EXCLUDE_NEWER-}" ]; then
  # pip cannot be held to a date, so uv installs in its place, also what a package needs to be built.
  for cmbuild_pip in "$VIRTUAL_ENV"/bin/pip*; do
    cat > "$cmbuild_pip" << 'END'
#!/bin/bash
[ "$1" = install ] || exec python -m pip "$@"
words=() plain=() editable=()
for word; do
  case $word in --user | --no-cache-dir | --no-input) continue ;; esac
  [[ ${words[*]: -1} != @(-e|--editable) ]] || editable+=(-e "$word")
  words+=("$word")
  [[ $word == @(-e|--editable) ]] || plain+=("$word")
done
"$CMBUILD_UV" --no-config pip "${words[@]}" && exit
# The pip of that day built among the installed packages, and had its own way to install in place.
"$CMBUILD_UV" --no-config pip "${plain[@]}" --no-build-isolation || exit
[ ${#editable[@]} = 0 ] || python -m pip install --no-deps --no-index --no-build-isolation "${editable[@]}"
END
  done
fi

if [ -n "${CMBUILD_MAMBA-}" ]; then
  export MAMBA_ROOT_PREFIX=$cmbuild_root/conda MAMBA_ALWAYS_YES=true CONDA_CHANNELS=conda-forge
  eval "$("$CMBUILD_MAMBA" shell hook --shell bash)"
  conda() { micromamba "$@"; }
  mamba() { micromamba "$@"; }
fi
