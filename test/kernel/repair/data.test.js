// Paths that lead nowhere, and downloads.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { host } from '../../../dist/src/runtime/host.js';
import { needsSandbox, Project } from '../../rig.js';
import { notebook, SHARED_STORE, WITH_LIBRARIES } from '../../support/notebooks.js';

const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 120\n`;
const PLAIN = ['--set', 'vars.base=[]'];

async function revive(project, args, code = 0) {
  const flags = ['--no-reference', ...SHARED_STORE];
  const { notebooks } = await project.build(['revive', ...args, ...flags], { code });
  return notebooks.map((each) => ({
    ...each,
    sources: each.output.endsWith('.py')
      ? project.read(each.output)
      : project.json(each.output).cells.map(({ source }) => source.join('')),
  }));
}

/** Packs files of the project, and removes them. */
function pack(project, module, archive, ...names) {
  execFileSync('python3', ['-m', module, '-c', archive, ...names], { cwd: project.dir });
  for (const name of names) rmSync(project.path(name), { recursive: true });
}

test('paths are corrected to where the project has the files', needsSandbox(), async (t) => {
  const same = (code) => [code, code];
  const cells = [
    [
      'import os, glob\nimport pandas as pd\nfrom google.colab import drive\ndrive.mount("/content/drive")',
      'import os, glob\nimport pandas as pd',
    ],
    ["pd.read_csv('C:/Users/me/Desktop/Survey.csv')", "pd.read_csv('../data/survey.csv')"],
    ['DIR = "/content/drive/My Drive/study/"', 'DIR = "../data/"'],
    same('[pd.read_csv(DIR + f"run_{n}.csv") for n in (1, 2)]'),
    [
      'pd.read_csv(os.path.join("..", "Data", "Run_1.csv"))["Data"]',
      'pd.read_csv(os.path.join("..", "data", "run_1.csv"))["Data"]',
    ],
    [
      'for name in ["run_1.csv", "run_2.csv"]:\n    open(name)',
      'for name in ["run_1.csv", "run_2.csv"]:\n    open(os.path.join(\'../data\', name))',
    ],
    ["open('D:\\Users\\me\\run_2.csv')".replace('\\run', '\\\\run'), "open('../data/run_2.csv')"],
    [
      'pd.concat(map(pd.read_csv, glob.glob("/kaggle/input/study/run_*.csv")))',
      'pd.concat(map(pd.read_csv, glob.glob("../data/run_*.csv")))',
    ],
    ['os.listdir("../input/images")', 'os.listdir("../images")'],
    ['!cat /home/me/survey.csv', '!cat ../data/survey.csv'],
    ['pd.read_csv("big.csv")', "pd.read_csv('../data/big.csv.gz')"],
    [
      'pd.read_csv("zipped.csv")',
      "import zipfile\npd.read_csv(zipfile.ZipFile('../data/all.zip').open('zipped.csv'))",
    ],
    [
      'open("texts/a.txt")',
      "import tarfile\ntarfile.open('../data/more.tgz').extractall('../data/more')\nopen(\"../data/more/texts/a.txt\")",
    ],
    [
      'table = pd.DataFrame()\ntable.to_csv("../results/t.csv")',
      'table = pd.DataFrame()\nos.makedirs(\'../results\', exist_ok=True)\ntable.to_csv("../results/t.csv")',
    ],
    [
      'table.to_csv("/backup/data/survey.csv")',
      'os.makedirs(\'output\', exist_ok=True)\ntable.to_csv("output/survey.csv")',
    ],
    same('open("../data/made.csv", "w").write("1")'),
  ];
  const project = new Project(t, {
    '.git/HEAD': '',
    'nb/n.ipynb': notebook(cells.map(([before]) => before)),
    'data/survey.csv': 'a\n1\n',
    'data/run_1.csv': 'Data\n1\n',
    'data/run_2.csv': 'Data\n2\n',
    'data/big.csv.gz': gzipSync('a\n1\n'),
    'data/made.csv': POINTER,
    'images/1.png': '',
    'zipped.csv': 'a\n1\n',
    'texts/a.txt': 'a',
    'lfs/n.ipynb': notebook(["import pandas as pd\npd.read_csv('d.csv').dropna().to_csv('clean.csv')"]),
    'lfs/d.csv': POINTER,
  });
  pack(project, 'zipfile', 'data/all.zip', 'zipped.csv');
  pack(project, 'tarfile', 'data/more.tgz', 'texts');
  const [found, pointer] = await revive(project, ['nb/n.ipynb', 'lfs/n.ipynb', ...WITH_LIBRARIES], 1);
  assert.deepEqual(
    // The tar module has a filter from Python 3.12 on.
    found.sources.map((source) => source.replace(", filter='data'", '')),
    cells.map(([, after]) => after),
  );
  assert.deepEqual([found.verdict, found.losses], ['repaired', []]);
  assert.match(
    project.read(found.report),
    /Desktop\/Survey.csv is not there, and was found in the project as data\/survey.csv/,
  );
  assert.equal(project.read('outputs/revive/nb/n/files/data/made.csv'), '1');
  assert.deepEqual([pointer.verdict, pointer.cause.kind], ['broken', 'data']);
  assert.match(pointer.cause.detail, /Git LFS pointer for lfs\/d.csv.*`git lfs pull`/);
});

test(
  "a script runs from its project's root, and a choice of files is left to the user",
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      '.git/HEAD': '',
      'bin/s.py': 'print(open("tables/n.txt").read())\nopen("log.txt", "w")\n',
      'tables/n.txt': '7',
      'two.py': 'open("/data/x.csv")\n',
      'a/x.csv': '1',
      'b/x.csv': '2',
    });
    const [script, two] = await revive(project, ['bin/s.py', 'two.py', ...PLAIN], 1);
    assert.equal(script.verdict, 'repaired');
    assert.ok(project.has('outputs/revive/bin/s.py/files/log.txt'));
    project.write({ 'bin/s.py': script.sources });
    for (const cwd of ['.', 'bin', 'a'])
      assert.equal(
        String(execFileSync('python3', [project.path('bin/s.py')], { cwd: project.path(cwd) })),
        '7\n',
      );
    assert.deepEqual([two.cause.kind, two.edits], ['data', []]);
    assert.match(two.cause.detail, /a\/x.csv and b\/x.csv fit equally/);
  },
);

test('downloads need --network once, and are then answered from the recording', needsSandbox(), async (t) => {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    if (url === '/moved.csv') response.writeHead(302, { location: '/a.csv' });
    response.end(url === '/count' ? String(asked.filter((each) => each === url).length) : `from ${url}`);
  }).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const site = `http://127.0.0.1:${server.address().port}`;
  const cells = [
    `import os, sys\nfrom urllib.request import urlopen\nassert urlopen("${site}/moved.csv").read() == b"from /a.csv"`,
    `assert [urlopen("${site}/count").read() for _ in range(2)] == [b"1", b"2"]\nassert os.listdir() == ["n.ipynb"]`,
    `!{sys.executable} -c "from urllib.request import urlretrieve; urlretrieve('${site}/b.csv', 'b.csv')"`,
    ...Object.entries({ wget: '-q', curl: '-sSLO' }).flatMap(([program, flags]) =>
      host.which(program)?.startsWith('/usr/')
        ? `!${program} ${flags} ${site}/${program}.csv\nassert open("${program}.csv").read() == "from /${program}.csv"`
        : [],
    ),
  ];
  const project = new Project(t, { 'n.ipynb': notebook(cells) });
  const [refused] = await revive(project, ['n.ipynb', ...PLAIN], 1);
  assert.equal(refused.cause.kind, 'network');
  assert.match(refused.cause.detail, new RegExp(`${site}/moved.csv.*Pass --network`));
  assert.deepEqual(asked, []);

  const [recorded] = await revive(project, ['n.ipynb', '--network', ...PLAIN]);
  assert.equal(recorded.verdict, 'runs');
  assert.deepEqual(recorded.downloads[0], { address: `${site}/b.csv`, bytes: 11 });

  asked.length = 0;
  project.write({ 'n.ipynb': notebook([...cells, '"an edit"']) });
  const [offline] = await revive(project, ['n.ipynb', ...PLAIN]);
  assert.deepEqual([offline.verdict, offline.downloads, asked], ['runs', recorded.downloads, []]);
});
