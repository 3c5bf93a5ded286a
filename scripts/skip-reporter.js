// A reporter for `node --test` that writes one line for each skipped test: the reason, a tab, and its name.

export default async function* skips(events) {
  for await (const { type, data } of events) {
    const reason = (type === 'test:pass' || type === 'test:fail') && (data.skip || data.todo);
    if (reason) yield `${reason === true ? 'no reason given' : reason}\t${data.name}\n`;
  }
}
