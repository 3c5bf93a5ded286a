// A reporter for `node --test` that writes each failed test with the start of its error, for the end of CI's log.

export default async function* failures(events) {
  for await (const { type, data } of events) {
    if (type !== 'test:fail') continue;
    const { cause, message } = data.details.error;
    const error = String(cause?.message ?? message).slice(0, 600);
    yield `✖ ${data.name} (${data.file}, Node ${process.version})\n${error}\n`;
  }
}
