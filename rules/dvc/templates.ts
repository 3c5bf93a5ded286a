// DVC's `foreach`, `matrix` and `${…}`, as dimensions and lookups.

import { isRecord, type Value } from '../../src/index.js';
import { type Fields, fieldsIn, listIn, type Project, valueAt } from './project.js';

interface Lookup {
  /** What goes between `${{` and `}}`. */
  readonly name: string;
  /** What it can be, for each item. */
  readonly values: readonly (Value | undefined)[];
}

const LOOKUP = /\\?\$\{([^}]*)\}/g;

export class StageTemplates {
  readonly each: Record<string, string | readonly Value[]> = {};
  /** By how DVC names it: `key`, `item`, or for a matrix `item.NAME`. */
  private readonly items = new Map<string, Lookup>();
  private matrixKey: string | undefined;

  constructor(
    private readonly stage: string,
    { foreach, matrix }: Fields,
    private readonly project: Project,
  ) {
    // Each stage has a dimension of its own, since those with one name would be joined.
    if (foreach !== undefined) this.addDimension(`${stage.replace(/\W/g, '_')}_item`, 'item', foreach);
    const names = Object.entries(fieldsIn(matrix)).map(([name, values]) => {
      this.addDimension(name, `item.${name}`, values);
      return `\${{ each.${name}${this.items.get(`item.${name}`)?.values.some(isRecord) ? '.id' : ''} }}`;
    });
    if (names.length > 0) this.matrixKey = names.join('-');
  }

  /** For a path, or the name of a parameter. */
  text(written: string): string {
    return this.convert(written, ({ name }) => `\${{ ${name} }}`);
  }

  /** DVC writes a value into the command as it is, and a map as flags. */
  command(written: string): string {
    return this.convert(written, (lookup, before) => {
      const isQuoted = /['"]/.test(before.replace(/'[^']*'|"[^"]*"/g, ''));
      const [first] = lookup.values;
      if (isRecord(first)) return this.flagsFor(lookup.name, first).join(' ');
      const isSeveralWords =
        !isQuoted && lookup.values.some((value) => typeof value === 'string' && /\s|^$/.test(value));
      return isSeveralWords ? `$(printf %s \${{ ${lookup.name} }})` : `\${{ ${lookup.name} }}`;
    });
  }

  private convert(written: string, write: (lookup: Lookup, before: string) => string): string {
    return written.replace(LOOKUP, (all, inner: string, at: number) => {
      if (all.startsWith('\\')) return all.slice(1);
      if (inner.trim() === 'key' && this.matrixKey !== undefined) return this.matrixKey;
      const lookup = this.lookUp(inner);
      if (!lookup) this.project.notes.add(`${this.stage}: ${all}, which has no value`);
      return lookup ? write(lookup, written.slice(0, at)) : all;
    });
  }

  private lookUp(written: string): Lookup | undefined {
    const fields = written
      .trim()
      .replace(/\[['"]?(.*?)['"]?\]/g, '.$1')
      .split('.');
    for (const count of [2, 1]) {
      const item = this.items.get(fields.slice(0, count).join('.'));
      const rest = fields.slice(count);
      if (item)
        return {
          name: [item.name, ...rest].join('.'),
          values: item.values.map((value) => valueAt(value, rest)),
        };
    }
    const value = this.project.values
      .map((each) => valueAt(each, fields))
      .findLast((each) => each !== undefined);
    this.project.usesValues ||= value !== undefined;
    return value === undefined ? undefined : { name: `vars.${fields.join('.')}`, values: [value] };
  }

  private addDimension(name: string, dvcName: string, written: Value): void {
    const variable = typeof written === 'string' ? this.lookUp(written.replace(/^\$\{|\}$/g, '')) : undefined;
    const given = variable ? variable.values[0] : written;
    const isPlain = !isRecord(given) && listIn(given).every((value) => typeof value !== 'object');
    if (isPlain) {
      this.each[name] = variable
        ? `\${{ ${variable.name} }}`
        : listIn(given).map((value) => this.converted(value));
      this.items.set(dvcName, { name: `each.${name}`, values: listIn(given) });
      return;
    }
    if (variable)
      this.project.notes.add(
        `${this.stage}: its items were copied from ${written}, so change them in pipeline.yaml`,
      );
    const entries = isRecord(given)
      ? Object.entries(given)
      : listIn(given).map((value, index): [string, Value] => [
          `${dvcName === 'item' ? '' : name}${index}`,
          value,
        ]);
    this.each[name] = entries.map(([id, value]) => ({ id, value: this.converted(value) }));
    this.items.set(dvcName, { name: `each.${name}.value`, values: entries.map(([, value]) => value) });
    if (dvcName === 'item')
      this.items.set('key', { name: `each.${name}`, values: entries.map(([id]) => id) });
  }

  private converted(value: Value): Value {
    if (typeof value !== 'object' || value === null)
      return typeof value === 'string' ? this.text(value) : value;
    if (!isRecord(value)) return listIn(value).map((each) => this.converted(each));
    return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, this.converted(each)]));
  }

  private flagsFor(lookup: string, values: Fields): string[] {
    this.project.notes.add(
      `${this.stage}: the flags from ${lookup.replace(/^vars\./, '')} are written out, so a new key or a changed true or false needs an edit to the command`,
    );
    const flags = (name: string, fields: Fields, start: string): string[] =>
      Object.entries(fields).flatMap(([key, value]) => {
        if (isRecord(value)) return flags(`${name}.${key}`, value, `${start}${key}.`);
        return typeof value === 'boolean'
          ? value
            ? `--${start}${key}`
            : []
          : `--${start}${key} \${{ ${name}.${key} }}`;
      });
    return flags(lookup, values, '');
  }
}
