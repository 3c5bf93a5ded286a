// How often the forecast's range holds the real cost, after a pilot of 30 of 300 items.
// Usage: node bench/forecast.js          10,000 simulated trials for each shape of costs
//        node bench/forecast.js --cli    20 trials through the command line, with a scripted model

import { judge, randomFor, SHAPES, trial } from '../test/support/cost-shapes.js';
import { study } from '../test/support/pilot.js';

const count = (trials, field) => trials.filter((each) => each[field]).length;

async function throughCommandLine(shape, seed) {
  const random = randomFor(seed);
  const lengths = Array.from({ length: 300 }, () => shape(random));
  const endings = [];
  const { project, setItems } = await study({ after: (end) => endings.push(end) }, (item) => lengths[item]);
  try {
    await setItems(30).build();
    const { forecast } = await setItems(300).build(['-n']);
    const { usage } = await project.build(['-j', '8']);
    const { low, high } = forecast.dollars;
    console.log(
      `seed ${seed}: $${low.toFixed(3)} to $${high.toFixed(3)}, and it cost $${usage.dollars.toFixed(3)}`,
    );
    return judge(forecast.dollars, usage.dollars);
  } finally {
    for (const end of endings) end();
  }
}

if (process.argv.includes('--cli')) {
  const shapes = Object.values(SHAPES).slice(0, 3);
  const trials = [];
  for (let seed = 1; seed <= 20; seed++)
    trials.push(await throughCommandLine(shapes[seed % shapes.length], seed));
  console.log(
    `Of 20 ranges, ${count(trials, 'holds')} hold the cost, and ${count(trials, 'isNarrow')} are within a factor of two.`,
  );
} else {
  const percent = (trials, field) => `${((100 * count(trials, field)) / trials.length).toFixed(1)}%`;
  for (const [name, shape] of Object.entries(SHAPES)) {
    const trials = Array.from({ length: 10_000 }, (_, seed) => trial(shape, 1000 + seed));
    console.log(`| ${name} | ${percent(trials, 'holds')} | ${percent(trials, 'isNarrow')} |`);
  }
}
