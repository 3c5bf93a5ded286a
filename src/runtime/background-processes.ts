// Waiting for the processes that a command leaves running, which may still be writing its outputs.
// It is shell text, so that it works alike here, in a sandbox, in a container and on a cluster's node.

const GAVE_UP = 'cmbuild: still running';
/** The wait lasts as long as the command itself took, within these bounds. */
const WAIT_SECONDS = { least: 15, most: 600 };
/** With more new process ids than this, listing /proc is faster than checking each id. */
const MOST_PIDS_CHECKED = 200;

/**
 * Call `cmb_begin` before the command, and `cmb_wait` after it, in its folder and with its log as
 * descriptor 4. `cmb_wait all` also finds those that left the process group, by their folder or their log.
 *
 * It does not wait for a process that is older than this shell, for a thread (whose exit signal is -1) apart
 * from its process, for cmbuild's own watcher (which has only descriptor 3), for a `sleep`, or for a
 * `tail` that prints to the log. Set `cmb_siblings` if the folders beside this one are other steps': their
 * processes are then passed over without reading their state, which is slow in a shell.
 */
export const LEFTOVER_FUNCTIONS = `cmb_now() {
  read -r cmb_x cmb_x cmb_x cmb_x cmb_last </proc/loadavg; IFS=. read -r cmb_time cmb_x </proc/uptime
}
cmb_begin() { cmb_last=0 cmb_time=0; cmb_now; cmb_first=$cmb_last cmb_since=$cmb_time; } 2>/dev/null
cmb_own() { cmb_group=$3 cmb_born=\${20}; }
cmb_is_left() {
  cmb_p=/proc/$1
  [ -O $cmb_p ] || return 1
  [ -n "$cmb_siblings" ] && [ $cmb_p/cwd/.. -ef .. ] && ! [ $cmb_p/cwd -ef . ] && return 1
  read -r cmb_stat <$cmb_p/stat || return 1
  [ -n "$cmb_group" ] || { read -r cmb_x </proc/$$/stat; cmb_own \${cmb_x##*\\) }; }
  case $1 in 1 | $$ | $PPID | $cmb_group) return 1; esac
  cmb_name=\${cmb_stat#*\\(}; cmb_name=\${cmb_name%\\)*}
  set -- \${cmb_stat##*\\) }
  [ \${36} != -1 ] && [ \${20} -ge $((cmb_born + (\${cmb_p#/proc/} < $$))) ] || return 1
  case $1$cmb_name in Z* | ?sleep) return 1;;
    ?tail) [ $cmb_p/fd/1 -ef /proc/$$/fd/4 ] || [ $cmb_p/fd/1 -ef /dev/null ] && return 1; esac
  if [ $3 = "$cmb_group" ]; then [ -e $cmb_p/fd/1 ] || [ -e $cmb_p/fd/2 ] || [ ! -e $cmb_p/fd/3 ]; return; fi
  [ -n "$cmb_all" ] && [ $5 = 0 ] || return 1
  for cmb_x in cwd cwd/.. cwd/../.. cwd/../../..; do [ $cmb_p/$cmb_x -ef . ] && return; done
  [ $cmb_p/fd/2 -ef /proc/$$/fd/4 ]
}
cmb_find() {
  cmb_now; cmb_id=$cmb_first
  if [ $cmb_last -le $cmb_id ] || [ $cmb_last -gt $((cmb_id + ${MOST_PIDS_CHECKED})) ] || [ $cmb_time -gt $((cmb_since + 1)) ]; then
    for cmb_id in /proc/[1-9]*; do cmb_id=\${cmb_id#/proc/}; cmb_is_left $cmb_id && return; done
    cmb_id=$cmb_last; cmb_now
  fi
  while [ $cmb_id -lt $cmb_last ]; do
    cmb_id=$((cmb_id + 1)); cmb_is_left $cmb_id && return
    [ $cmb_id -lt $cmb_last ] || read -r cmb_x cmb_x cmb_x cmb_x cmb_last </proc/loadavg
  done
  return 1
}
cmb_wait() {
  cmb_all=$1 cmb_limit=
  while cmb_find; do
    if [ -z "$cmb_limit" ]; then
      cmb_limit=$((cmb_time - cmb_since)) cmb_ended=$cmb_time
      cmb_limit=$((cmb_limit < ${WAIT_SECONDS.least} ? ${WAIT_SECONDS.least} : cmb_limit > ${WAIT_SECONDS.most} ? ${WAIT_SECONDS.most} : cmb_limit))
    fi
    while cmb_is_left $cmb_id; do
      cmb_now
      if [ $cmb_time -gt $((cmb_ended + cmb_limit)) ]; then
        printf '\\n${GAVE_UP} %s s after the command ended: %s\\n' $cmb_limit "$cmb_name" >&4
        kill $cmb_id; return 1
      fi
      sleep 0.02 4>&-
    done
  done
} 2>/dev/null
`;

/** The words that run a program and then wait. Without `all`, only for its own process group. */
export function withWait(argv: readonly string[], all: boolean): string[] {
  const script = `${LEFTOVER_FUNCTIONS}cmb_begin; (exec "$@") && cmb_wait ${all ? 'all' : "''"} 4>&2`;
  return ['/bin/sh', '-c', script, 'cmbuild', ...argv];
}

/** Why a command failed, if the end of its log says that the wait was given up. */
export function leftoverFailure(logEnd: string): string | undefined {
  const [, when, name] = new RegExp(`^${GAVE_UP} (.* ended): (.*)$`, 'm').exec(logEnd) ?? [];
  return (
    name &&
    `"${name}" was still running ${when}, so the outputs may be incomplete\n` +
      'End the command with `wait` to let it finish, or stop it with `kill $!`.'
  );
}
