// A project's pages, by route: the overview, `target/NAME`, `step/ID`, and `about/SUBJECT` from a pack.

import type { Frame, Page } from '../api/blocks.js';
import { messageOf } from '../errors.js';
import { overviewPage } from './overview-page.js';
import type { ProjectData } from './project-data.js';
import { stepPage } from './step-page.js';
import { routeOf } from './step-states.js';
import { targetPage } from './target-page.js';

const MOST_LINKS = 6;

export async function allRoutes(project: ProjectData): Promise<string[]> {
  return [
    '',
    ...project.status.targets.map(({ name }) => `target/${name}`),
    ...project.allSteps().map(({ step }) => `step/${step.id}`),
    ...[...(await project.summary()).pages.keys()].map((subject) => `about/${subject}`),
  ];
}

export async function pageAt(project: ProjectData, route: string): Promise<Page | undefined> {
  if (route === '') return overviewPage(project);
  if (route.startsWith('about/')) return subjectPage(project, route.slice('about/'.length));
  const target = project.status.targets.find(({ name }) => route === `target/${name}`);
  if (target) return targetPage(project, target);
  const located = route.startsWith('step/') ? project.findStep(route.slice('step/'.length)) : undefined;
  return located && stepPage(project, located);
}

async function subjectPage(project: ProjectData, subject: string): Promise<Page | undefined> {
  const draw = (await project.summary()).pages.get(subject);
  const page = await draw?.().catch(
    (error): Page => ({
      title: subject,
      blocks: [{ kind: 'text', tone: 'bad', text: `This page cannot be shown: ${messageOf(error)}` }],
    }),
  );
  return page && { ...page, trail: [{ text: 'Overview', route: '' }] };
}

/** The header that every page has. */
export function frameOf(project: ProjectData): Frame {
  const links = project
    .targetsWithViews()
    .filter(({ isOutside }) => !isOutside)
    .slice(0, MOST_LINKS)
    .map((target) => ({ text: target.name, route: routeOf(target) }));
  const running = project.allSteps().filter(({ step }) => step.state === 'running').length;
  const activity = running > 0 ? `${running} running` : project.status.building ? 'building' : undefined;
  return { title: project.title, links: [{ text: 'Overview', route: '' }, ...links], activity };
}
