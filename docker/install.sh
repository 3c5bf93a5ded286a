# Fills the combined image. What cannot be installed is listed in /opt/cmbuild/failed.txt, and does
# not stop the rest.
set -eu
cd /opt/cmbuild

failed() {
  echo "cannot install $1" >&2
  echo "$1" >> failed.txt
}

# missing PACKAGE...: adds to the base's Python those that it lacks.
missing() {
  for package in "$@"; do
    python3 -m pip show --quiet "$package" 2> /dev/null || python3 -m pip install "$package" || failed "$package"
  done
}

# environments VERSION: one for each list in lists/VERSION.
environments() {
  python=$(command -v "python$1" || true)
  if ! "$python" -c 'import ensurepip, venv' 2> /dev/null; then
    python=/opt/pythons/$1/bin/python
    ./micromamba create --yes --prefix "/opt/pythons/$1" --override-channels --channel conda-forge "python=$1"
    [ "$1" != 2.7 ] || "$python" -m pip install virtualenv==16.7.12
  fi
  for list in "lists/$1"/*; do
    folder=/opt/cmbuild/venvs/${list##*/}
    if [ "$1" = 2.7 ]; then "$python" -m virtualenv --no-download "$folder"; else "$python" -m venv "$folder"; fi
    # A lock holds every dependency already.
    complete=$(sed -n '1s/^# cmbuild lock.*/--no-deps/p' "$list")
    "$folder/bin/python" -m pip install --quiet --upgrade 'pip>=20.3' || true
    if ! "$folder/bin/python" -m pip install --prefer-binary $complete --requirement "$list"; then
      failed "$list"
      # Left empty, it would pass for a sound environment in which the notebook is at fault.
      rm -r "$folder"
      mkdir -p "$folder/bin"
      printf '#!/bin/sh\necho "this environment did not install" >&2\nexit 1\n' > "$folder/bin/python"
      chmod +x "$folder/bin/python"
    fi
  done
}

names() {
  while IFS='	' read -r list name; do
    mkdir -p "$(dirname "/opt/environments/$name")"
    ln -s "/opt/cmbuild/venvs/$list" "/opt/environments/$name"
  done < names.tsv
}

"$@"
