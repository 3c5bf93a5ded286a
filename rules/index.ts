// The built-in packs. Nothing in them is loaded until a pipeline or a command needs it.

import type { Pack } from '../src/index.js';

const python: Pack = {
  rules: {
    'python.lock': async () => (await import('./python/lock-rule.js')).lockRule,
    'python.oldest': async () => (await import('./python/oldest.js')).oldest,
  },
  environments: {
    file: async () => (await import('./python/project-files/kinds.js')).fileEnvironment,
    python: async () => (await import('./python/project-files/kinds.js')).pythonEnvironment,
  },
  installers: [async () => (await import('./python/environments/environment.js')).virtualEnvironment],
  active: async () => (await import('./python/environments/active.js')).findActive,
  packages: async () => (await import('./python/environments/installed.js')).installedPackages,
  language: async () => (await import('./python/project/language.js')).python,
  checks: async () => (await import('./python/checks.js')).checks,
};

const docker: Pack = {
  rules: {
    'docker.dockerfile': async () => (await import('./docker/dockerfile.js')).dockerfile,
    'docker.dockerfiles': async () => (await import('./docker/dockerfile.js')).dockerfiles,
    'docker.combined': async () => (await import('./docker/combined.js')).combined,
    'docker.image': async () => (await import('./docker/image.js')).image,
  },
};

const notebook: Pack = {
  rules: {
    'notebook.metadata': async () => (await import('./notebook/metadata.js')).metadata,
    'notebook.inventory': async () => (await import('./notebook/inventory.js')).inventory,
    'notebook.requirements': async () => (await import('./notebook/requirements.js')).requirements,
    'notebook.pins': async () => (await import('./notebook/pins.js')).pins,
    'notebook.reference': async () => (await import('./notebook/reference.js')).reference,
    'notebook.trace': async () => (await import('./notebook/trace.js')).trace,
    'notebook.divergence': async () => (await import('./notebook/divergence.js')).divergence,
    'notebook.execute': async () => (await import('./notebook/execute.js')).execute,
    'notebook.summary': async () => (await import('./notebook/summary.js')).summary,
  },
  runners: { notebook: async () => (await import('./notebook/step/runner.js')).runner },
  views: {
    'notebook.execute': {
      title: 'Run',
      badLabels: ['errored'],
      load: async () => (await import('./notebook/views/run-view.js')).runView,
    },
    'notebook.summary': {
      title: 'Which still run',
      load: async () => (await import('./notebook/views/summary-view.js')).summaryView,
    },
    'notebook.divergence': {
      title: 'Old against new',
      load: async () => (await import('./notebook/views/divergence-view.js')).divergenceView,
    },
  },
  comparison: async () => (await import('./notebook/verify-comparison.js')).comparison,
  formats: { '.ipynb': async () => (await import('./notebook/reading/verified-fields.js')).notebookFields },
  starter: async () => (await import('./notebook/starter.js')).starter,
};

const kaggle: Pack = {
  rules: {
    'kaggle.collect': async () => (await import('./kaggle/collect.js')).collect,
    'kaggle.download': async () => (await import('./kaggle/download.js')).download,
    'kaggle.meta': async () => (await import('./kaggle/meta.js')).meta,
    'kaggle.pages': async () => (await import('./kaggle/pages.js')).pages,
    'kaggle.catalog': async () => (await import('./kaggle/catalog.js')).catalog,
    'kaggle.grade': async () => (await import('./kaggle/grade.js')).grade,
    'kaggle.verdict': async () => (await import('./kaggle/verdict.js')).verdict,
    'kaggle.scores': async () => (await import('./kaggle/scores.js')).scores,
  },
  views: {
    'kaggle.scores': { title: 'Study', load: async () => (await import('./kaggle/view.js')).studyView },
  },
  starter: async () => (await import('./kaggle/starter.js')).starter,
};

const repair: Pack = {
  rules: {
    'repair.notebook': async () => (await import('./repair/rule.js')).repair,
    'repair.session': async () => (await import('./repair/outside/session-rule.js')).sessionRule,
    'repair.comparison': async () => (await import('./repair/report/compare-methods.js')).comparison,
  },
  views: {
    'repair.notebook': {
      title: 'Repair',
      badLabels: ['broken'],
      load: async () => (await import('./repair/report/repair-view.js')).repairView,
    },
    'repair.comparison': {
      title: 'Methods compared',
      load: async () => (await import('./repair/report/compare-methods-view.js')).comparisonView,
    },
  },
};

const revive: Pack = {
  rules: {
    'revive.texts': async () => (await import('./revive/patch/rules.js')).textsRule,
    'revive.patch': async () => (await import('./revive/patch/rules.js')).patchRule,
    'bisect.releases': async () => (await import('./revive/bisect/releases-rule.js')).releasesRule,
    'bisect.lock': async () => (await import('./revive/bisect/lock-rule.js')).lockRule,
    'bisect.imports': async () => (await import('./revive/bisect/imports-rule.js')).importsRule,
    'bisect.report': async () => (await import('./revive/bisect/report-rule.js')).reportRule,
  },
  views: {
    'revive.patch': { title: 'Patch', load: async () => (await import('./revive/patch/view.js')).patchView },
    'bisect.report': {
      title: 'Bisect',
      load: async () => (await import('./revive/bisect/report-rule.js')).bisectionView,
    },
  },
  tools: async () => (await import('./revive/mcp/tools.js')).reviveTools,
  commands: {
    bisect: {
      summary: "name the release of a package that changed a notebook's results",
      load: async () => (await import('./revive/bisect/command.js')).bisect,
    },
    revive: {
      summary: 'make old notebooks and projects run again, and say whether their results hold',
      load: async () => (await import('./revive/command.js')).revive,
    },
    shell: {
      summary: 'open a shell in the environment of a revived path or of a target',
      load: async () => (await import('./revive/shell/command.js')).shell,
    },
  },
};

const errors: Pack = {
  rules: {
    'errors.search': async () => (await import('./errors/search.js')).search,
    'errors.find': async () => (await import('./errors/find.js')).find,
    'errors.summary': async () => (await import('./errors/summary.js')).summary,
  },
  views: {
    'errors.find': { title: 'Saved errors', load: async () => (await import('./errors/view.js')).errorsView },
    'errors.summary': {
      title: 'Saved errors',
      load: async () => (await import('./errors/view.js')).errorsView,
    },
  },
};

const bugs: Pack = {
  rules: {
    'bugs.posts': async () => (await import('./bugs/posts.js')).posts,
    'bugs.guidance': async () => (await import('./bugs/guidance.js')).guidance,
    'bugs.program': async () => (await import('./bugs/program.js')).program,
    'bugs.pair': async () => (await import('./bugs/pair.js')).pair,
    'bugs.similarity': async () => (await import('./bugs/similarity.js')).similarity,
    'bugs.leaderboard': async () => (await import('./bugs/leaderboard.js')).leaderboard,
    'bugs.judge': async () => (await import('./bugs/judge.js')).judge,
    'bugs.reviewers': async () => (await import('./bugs/reviewers.js')).reviewers,
    'bugs.rerun': async () => (await import('./bugs/rerun.js')).rerun,
    'bugs.reference': async () => (await import('./bugs/reference.js')).reference,
  },
  views: {
    'bugs.leaderboard': {
      title: 'Leaderboard',
      load: async () => (await import('./bugs/view.js')).leaderboardView,
    },
    'bugs.pair': { title: 'Bug pair', load: async () => (await import('./bugs/view.js')).pairView },
  },
  templates: { bugs: async () => (await import('./bugs/template.js')).template },
};

const repo: Pack = {
  rules: {
    'repo.papers': async () => (await import('./repo/papers.js')).papers,
    'repo.checkout': async () => (await import('./repo/checkout.js')).checkout,
    'repo.metadata': async () => (await import('./repo/metadata.js')).metadata,
    'repo.static': async () => (await import('./repo/static.js')).staticCheck,
    'repo.plan': async () => (await import('./repo/plan.js')).plan,
    'repo.run': async () => (await import('./repo/run.js')).run,
    'repo.scores': async () => (await import('./repo/scores.js')).scores,
    'repo.importance': async () => (await import('./repo/importance.js')).importance,
  },
  views: {
    'repo.scores': {
      title: 'Repository scores',
      load: async () => (await import('./repo/view.js')).scoresView,
    },
  },
  summary: async () => (await import('./repo/summary.js')).summariseRepositories,
  service: {
    flags: {
      'repo-host': {
        value: 'HOST',
        help: 'score repositories from HOST or HOST:PORT, in place of the usual hosts',
      },
    },
    load: async () => (await import('./repo/service.js')).service,
  },
  starter: async () => (await import('./repo/template.js')).starter,
  templates: { repo: async () => (await import('./repo/template.js')).template },
};

const dvc: Pack = {
  rules: {},
  starter: async () => (await import('./dvc/starter.js')).starter,
};

const web: Pack = {
  rules: { 'web.report': async () => (await import('./report/report.js')).report },
  summary: async () => (await import('./report/summary.js')).summariseNotebooks,
};

export const packs: readonly Pack[] = [
  python,
  dvc,
  docker,
  kaggle,
  notebook,
  repair,
  revive,
  errors,
  bugs,
  repo,
  web,
];
