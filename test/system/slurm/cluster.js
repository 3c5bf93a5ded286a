// A real Slurm of one node, on loopback, with all of its files in a temporary folder.

import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { needs, needsRoot, until } from '../../rig.js';
import { freePort } from '../remote/servers.js';

export const needsSlurm = () => needsRoot(() => needs('slurmctld', '-V'));

export async function startSlurm() {
  const folder = mkdtempSync(join(tmpdir(), 'slurm-'));
  chmodSync(folder, 0o755);
  for (const name of ['state', 'spool']) mkdirSync(join(folder, name));
  writeFileSync(join(folder, 'munge.key'), randomBytes(128), { mode: 0o600 });
  const host = hostname().split('.')[0];
  // The node claims more than it has, so that many small jobs run at once.
  writeFileSync(
    join(folder, 'slurm.conf'),
    `ClusterName=test
SlurmctldHost=${host}(127.0.0.1)
SlurmctldPort=${await freePort()}
SlurmdPort=${await freePort()}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=${folder}/munge.socket
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
SlurmctldLogFile=${folder}/slurmctld.log
SlurmdLogFile=${folder}/slurmd.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=500
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
ReturnToService=2
MaxArraySize=64
KillWait=1
NodeName=node NodeHostname=${host} NodeAddr=127.0.0.1 CPUs=16 RealMemory=16000
PartitionName=usual Nodes=node Default=YES PriorityTier=1
PartitionName=urgent Nodes=node PriorityTier=2
`,
  );
  const env = { SLURM_CONF: join(folder, 'slurm.conf') };
  const options = { env: { ...process.env, ...env }, encoding: 'utf8' };
  const daemons = [];
  const start = (program, ...args) => daemons.push(spawn(program, args, { ...options, stdio: 'ignore' }));
  const files = ['socket', 'key-file', 'pid-file', 'seed-file', 'log-file'].map(
    (name) => `--${name}=${folder}/munge.${name.replace('-file', '')}`,
  );
  start('munged', '--foreground', '--force', ...files);
  await until(() => existsSync(join(folder, 'munge.socket')), 'munged');
  start('slurmctld', '-D');
  start('slurmd', '-D', '-N', 'node');
  await until(
    () => /idle\n/.test(spawnSync('sinfo', ['-h', '-o', '%T'], options).stdout),
    `Slurm, whose logs are in ${folder}`,
  );
  const run = (program, ...args) => execFileSync(program, args, options);
  return {
    env,
    run,
    queued: () => run('squeue', '-h', '-r').split('\n').filter(Boolean).length,
    async stop() {
      run('scancel', '--user=root');
      await until(() => run('squeue', '-h') === '');
      for (const daemon of daemons) daemon.kill('SIGKILL');
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
