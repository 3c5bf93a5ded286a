// The words and variables that run a command in an image with Apptainer. It is an ordinary process, so it is
// limited and stopped as any other is, and can be a job on a cluster.

import { homedir } from 'node:os';
import { Fault } from '../../errors.js';
import { host } from '../host.js';
import type { Launch } from '../process.js';
import { type Bind, SANDBOX_HOME, writeHosts } from '../sandbox.js';
import { matchingVariables, type Variables } from '../variables.js';

export interface ApptainerRequest {
  /** The absolute path of a SIF file. */
  readonly image: string;
  readonly argv: readonly string[];
  readonly cwd: string;
  /** All that the command gets, besides the image's own. */
  readonly variables: Variables;
  readonly binds: readonly Bind[];
  /** A folder on disk for /tmp, with `home` in it. */
  readonly temporary: string;
  readonly network: boolean;
  readonly gpus: boolean;
}

/** Apptainer gives the command each variable that has this prefix, without it. So no value is among its words. */
export const FOR_CONTAINER = 'APPTAINERENV_';

/** APPTAINER_BIND and the like are left out, since they would show the step files that are not in its key. */
const OWN_SETTINGS = [
  'PATH',
  'USER',
  'LOGNAME',
  'LD_LIBRARY_PATH',
  'APPTAINER_TMPDIR',
  'APPTAINER_CONFIGDIR',
];
/** Slurm sets this variable only on the node. */
const WITH_JOB_GPUS = `[ -z "$CUDA_VISIBLE_DEVICES" ] || export ${FOR_CONTAINER}CUDA_VISIBLE_DEVICES="$CUDA_VISIBLE_DEVICES"; exec "$@"`;

export function findApptainer(): string {
  const program = host.which('apptainer');
  if (program) return program;
  throw new Fault(
    'there is no apptainer on PATH. On a cluster, try `module load apptainer`. Elsewhere, run `conda install -c conda-forge apptainer`',
  );
}

export function apptainerLaunch(request: ApptainerRequest): Omit<Launch, 'bounds'> {
  const { image, temporary, network, gpus } = request;
  const binds = [{ from: writeHosts(temporary, network), to: '/etc/hosts' }, ...request.binds];
  const argv = [
    ...(gpus ? ['/bin/sh', '-c', WITH_JOB_GPUS, 'cmbuild'] : []),
    ...[findApptainer(), '--silent', 'exec', '--containall', '--no-eval', '--no-privs'],
    ...['--no-mount', 'bind-paths,hostfs,cwd', '--workdir', temporary],
    ...[
      '--no-home',
      '--home',
      SANDBOX_HOME,
      '--mount',
      mountOption({ from: `${temporary}/home`, to: SANDBOX_HOME, writable: true }),
    ],
    ...binds.flatMap((bind) => ['--mount', mountOption(bind)]),
    ...(network ? [] : ['--net', '--network', 'none']),
    ...(gpus ? ['--nv'] : []),
    ...['--pwd', request.cwd, image, ...request.argv],
  ];
  const inside = Object.entries(request.variables)
    .filter(([name]) => name !== 'HOME')
    .map(([name, value]) => [FOR_CONTAINER + name, value]);
  return {
    argv,
    cwd: '/',
    variables: { ...matchingVariables(OWN_SETTINGS), HOME: homedir(), ...Object.fromEntries(inside) },
  };
}

/** A row of CSV, so a path may hold a comma or a colon. */
function mountOption({ from, to, writable }: Bind): string {
  const fields = ['type=bind', `source=${from}`, `destination=${to}`, ...(writable ? [] : ['ro'])];
  return fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',');
}
