#!/usr/bin/env bash
# The steps of action.yml. Usage: action.sh keys|install|verify, with a GitHub runner's variables.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
work=${RUNNER_TEMP:?is not set, as it is on a runner}/cmbuild
directory=${INPUT_DIRECTORY:-.}
args=${INPUT_ARGS---require-cache}

digest() { python3 -c 'import hashlib, sys; print(hashlib.sha256(sys.stdin.buffer.read()).hexdigest()[:24])'; }

# A job may verify several projects, and each has a store of its own.
project=$(printf '%s\n' "$directory" "$args" | digest)
store=$work/store-$project
junit=$work/verify-$project.xml

# The wheel is kept for as long as cmbuild's sources stay the same, and the store for as long as the lock does.
keys() {
  local program lock
  program=$(cd "$source" && find src rules docker scripts python ./*.json pyproject.toml -type f -print0 |
    LC_ALL=C sort -z | xargs -0 cat | digest)
  lock=$({ cat -- "$directory/cmbuild.lock" 2> /dev/null || true; } | digest)
  cat >> "$GITHUB_OUTPUT" << END
wheel-folder=$work/wheel
wheel-key=cmbuild-wheel-$program
store-folder=$store
store-key=cmbuild-store-${RUNNER_OS:-}-${RUNNER_ARCH:-}-$project-$lock
junit=$junit
END
}

install() {
  if [ ! -x "$work/bin/cmbuild" ]; then
    python3 -m venv "$work/venv"
    compgen -G "$work/wheel/*.whl" > /dev/null ||
      "$work/venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$work/wheel" "$source"
    "$work/venv/bin/pip" install --quiet "$work"/wheel/*.whl
    # Only cmbuild goes on PATH, so the job keeps its own Python.
    mkdir -p "$work/bin"
    ln -s "$work/venv/bin/cmbuild" "$work/bin/cmbuild"
  fi
  echo "$work/bin" >> "$GITHUB_PATH"
  # Such a machine is discarded after the job. The settings of a runner of your own are left alone.
  if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && [ "${RUNNER_OS:-}" = Linux ]; then
    enable_sandbox || echo '::warning::bubblewrap could not be set up, so a step that needs the sandbox will fail.'
  fi
}

enable_sandbox() {
  local switch=kernel.apparmor_restrict_unprivileged_userns
  command -v bwrap > /dev/null || { sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap; } || return
  [ "$(sysctl -n $switch 2> /dev/null)" != 1 ] || sudo sysctl -q -w $switch=0
}

verify() {
  local words status=0 summary=$work/summary.md errors=$work/errors.txt
  read -r -d '' -a words <<< "$args" || true
  # What an earlier job recomputed for this very lock is now only restored, which is no reason to fail.
  [ ! -f "$store/verified" ] || words+=(--allow-restored)
  mkdir -p "$work"
  rm -f "$summary"
  { cmbuild verify -C "$directory" --cache-dir "$store/cache" --junit "$junit" --markdown "$summary" \
    ${words[@]+"${words[@]}"} 2>&1 >&3 | tee "$errors" >&2; } 3>&1 || status=$?

  if [ -f "$summary" ]; then
    cat "$summary"
  else
    # Indented, so that Markdown shows it as it is.
    printf '### cmbuild verify\n\nNot verified. It stopped with this error:\n\n'
    tail -n 40 "$errors" | sed 's/^/    /'
  fi >> "$GITHUB_STEP_SUMMARY"
  # These point into this runner's Python, and are remade from the lock.
  rm -rf "$store/cache/environments"
  [ "$status" != 0 ] || { mkdir -p "$store" && touch "$store/verified"; }
  return "$status"
}

case ${1:-} in
  keys) keys ;;
  install) install ;;
  verify) verify ;;
  *) echo 'Usage: action.sh keys|install|verify' >&2 && exit 2 ;;
esac
