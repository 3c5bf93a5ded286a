// A project's pages, by route: the overview, `target/NAME` and `step/ID`.

import type { Frame, Page } from '../api/blocks.js';
import { overviewPage, routeOf, targetPage } from './list-pages.js';
import type { ProjectData } from './project-data.js';
import { stepPage } from './step-page.js';

const MOST_LINKS = 6;

export function allRoutes(project: ProjectData): string[] {
  return [
    '',
    ...project.status.targets.map(({ name }) => `target/${name}`),
    ...project.allSteps().map(({ step }) => `step/${step.id}`),
  ];
}

export async function pageAt(project: ProjectData, route: string): Promise<Page | undefined> {
  if (route === '') return overviewPage(project);
  const target = project.status.targets.find(({ name }) => route === `target/${name}`);
  if (target) return targetPage(project, target);
  const located = route.startsWith('step/') ? project.findStep(route.slice('step/'.length)) : undefined;
  return located && stepPage(project, located);
}

/** The header that every page has. */
export function frameOf(project: ProjectData): Frame {
  const links = project
    .targetsWithViews()
    .slice(0, MOST_LINKS)
    .map((target) => ({ text: target.name, route: routeOf(target) }));
  const running = project.allSteps().filter(({ step }) => step.state === 'running').length;
  const activity = running > 0 ? `${running} running` : project.status.building ? 'building' : undefined;
  return { title: project.title, links: [{ text: 'Overview', route: '' }, ...links], activity };
}
