// Classifies why a notebook does not run. Only the cause `code` can be fixed by an edit; the others, such
// as missing data or no GPU, are not sent to a model.

import type { CellError, Execution } from '../../notebook/index.js';
import { knownPackages } from '../../python/index.js';
import { missingModule } from '../fixers/fixer.js';
import type { PackageMoves } from '../packages/package-moves.js';
import type { Project } from '../project.js';
import { firstError } from '../repair-session.js';
import { describeError } from '../report/error-place.js';
import type { Code } from '../syntax/code.js';

export interface Cause {
  readonly kind: 'code' | 'data' | 'network' | 'gpu' | 'package' | 'input' | 'limit' | 'unreadable';
  readonly detail: string;
}

const KNOWN_CAUSES: readonly (readonly [Cause['kind'], RegExp, string])[] = [
  [
    'network',
    /^(URLError|HTTPError|ConnectionError|ConnectTimeout|ConnectError|MaxRetryError|gaierror|ProxyError|RemoteDataError|LocalEntryNotFoundError):|name resolution|resolve host|Name or service not known|Network is unreachable|urlopen error|URL fetch failure|couldn't connect to|Failed to establish a new connection|not find datafile|Download.* failed/i,
    'it needs the network',
  ],
  [
    'gpu',
    /not compiled with CUDA|no NVIDIA driver|No CUDA GPUs|CUDA (driver|error|device|unavailable)|on a CUDA device|libcud(a|art|nn)|GPU device not found|No (visible )?GPU|GPU Tree Learner|No OpenCL device|TPU (name|not found|Name)|No module named '(cudf|cuml|cupy|apex|torch_xla)'/i,
    'it needs a GPU',
  ],
  [
    'package',
    /GraphViz's executables not found|"?dot"? not found in path|failed to execute .*'dot'/i,
    "it needs Graphviz's program dot, which pip cannot install. Install it with your system's packages, as by `apt install graphviz`",
  ],
  [
    'data',
    /^FileNotFoundError:|No such file or directory|^(OS|IO)Error: .*(not found|does not exist)|Resource \S+ not found|Can't find model|unable to open database file|`load_boston` has been removed/,
    'it needs data that is not here',
  ],
  ['input', /^StdinNotImplementedError:|^EOFError: EOF when reading/, 'it waits for someone to type'],
];

/** Why a run is not clean. */
export function classifyFailure(execution: Execution, code: Code, project?: Project): Cause {
  const error = firstError(execution);
  if (!error)
    return {
      kind: 'limit',
      detail: `${execution.run.reason}${execution.limit === 'timeout' ? '. A repair takes about three runs, which share that limit' : ''}`,
    };
  const exception = `${error.type}: ${error.message}`;
  const where = describeError(execution, error, project);
  const [kind, , explanation] =
    KNOWN_CAUSES.find(([, pattern]) => pattern.test(exception)) ??
    missingPackage(error, code, project?.packages) ??
    [];
  return kind ? { kind, detail: `${explanation} (${where})` } : { kind: 'code', detail: where };
}

function missingPackage(
  error: CellError,
  code: Code,
  packages: PackageMoves | undefined,
): (typeof KNOWN_CAUSES)[number] | undefined {
  const explanation = packages?.explain(error);
  if (explanation) return ['package', /^/, explanation];
  const module = missingModule(`${error.type}: ${error.message}`);
  const { standard } = knownPackages();
  if (module === undefined || standard.has(module)) return undefined;
  const isImportedByNotebook = code.imports.some(({ imported }) => imported.split('.')[0] === module);
  return [
    'package',
    /^/,
    isImportedByNotebook
      ? `it needs the module ${module}, which is neither beside it nor installed`
      : `a library needs the module ${module}`,
  ];
}
