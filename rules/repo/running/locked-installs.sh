# The packages are installed already, so the set-up adds only code that is in a folder or at an address.
pip() {
  [ "$1" = install ] || { python -m pip "$@"; return; }
  local own=()
  while shift && [ $# -gt 0 ]; do
    case $1 in
      -e | --editable) shift && own+=(-e "$1") ;;
      -r | --requirement | -c | --constraint | -f | --find-links | -i | --index-url | --extra-index-url) shift ;;
      -*) ;;
      .* | */*) own+=("$1") ;;
    esac
  done
  [ ${#own[@]} -gt 0 ] || return 0
  # A setup.py may import the installed packages, and a pyproject.toml may ask for a build tool that is not among them.
  PIP_NO_BUILD_ISOLATION=0 python -m pip install --no-deps "${own[@]}" ||
    { [ -f pyproject.toml ] && python -m pip install --no-deps "${own[@]}"; }
}
conda() { :; }
mamba() { :; }
micromamba() { :; }
uv() { [ "$1" != run ] || "${@:2}"; }
