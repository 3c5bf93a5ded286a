# Runs one command of a plan, with the variables, functions and folder that the last one left.
# Usage: bash shell.sh COMMAND [FOLDER], where FOLDER is within the repository.

cmbuild_root=$PWD
cmbuild_command=$1
if [ -f state.sh ]; then source state.sh 2> /dev/null; else cd repo || exit; fi
[ $# -lt 2 ] || cd -- "$cmbuild_root/repo/$2" || exit
set --

cmbuild_save() {
  local cmbuild_name
  set +eu
  {
    for cmbuild_name in $(compgen -v); do
      case $cmbuild_name in
        cmbuild_* | BASH* | COMP_* | EPOCH* | *RANDOM | *PWD | *UID | PPID | _ | SHLVL | SHELLOPTS) ;;
        DIRSTACK | FUNCNAME | GROUPS | HISTCMD | LINENO | PIPESTATUS | SECONDS) ;;
        *) declare -p "$cmbuild_name" ;;
      esac
    done
    declare -f
    printf 'cd -- %q\n' "$PWD"
  } > "$cmbuild_root/state.sh"
}
trap cmbuild_save EXIT

set -o pipefail
eval "$cmbuild_command"
cmbuild_status=$?
# A writer that a reader such as `head` has cut short has not failed.
exit $((cmbuild_status == 141 ? 0 : cmbuild_status))
