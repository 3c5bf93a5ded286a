// What a page is made of. Blocks are data, and all their strings are shown as text, so that a view
// cannot let a stranger's markup into the page.

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'quiet';

/** A value in a table or a list of facts. */
export type Datum =
  | string
  | number
  | boolean
  | null
  | {
      readonly text: string;
      /** Makes it a badge. */
      readonly tone?: Tone | undefined;
      /** It links to this step's page, to another page, to a file of a result, or to a web address. */
      readonly step?: string | undefined;
      readonly route?: string | undefined;
      readonly file?: { readonly address: string; readonly name: string } | undefined;
      readonly url?: string | undefined;
      /** It links to the section with this anchor, on that page or on this one. */
      readonly anchor?: string | undefined;
      /** Shown after it, in small print. */
      readonly note?: string | undefined;
      /** Shown when it is opened. */
      readonly more?: string | undefined;
      /** It is a command line. */
      readonly isCode?: boolean | undefined;
    };

export type Unit = 'percent' | 'seconds' | 'bytes' | 'dollars' | 'score';

export interface Column {
  readonly name: string;
  readonly unit?: Unit | undefined;
  /** The rows can be filtered by its values, however many there are. */
  readonly hasMenu?: boolean;
}

export interface Figure {
  readonly label: string;
  readonly value: string | number | null;
  readonly unit?: Unit;
  readonly note?: string | undefined;
  readonly route?: string;
}

export interface GraphNode {
  readonly name: string;
  readonly route: string;
  readonly note: string;
  readonly counts: readonly { readonly state: string; readonly tone: Tone; readonly steps: number }[];
  readonly needs: readonly { readonly name: string; readonly gather: boolean }[];
}

interface Fields {
  text: { text: string; tone?: Tone | undefined };
  /** The sentence that answers the page's question. */
  answer: { text: string };
  /** Words that the page uses, each with what it means. */
  terms: { terms: readonly (readonly [term: string, meaning: string])[] };
  /** In a line. Those that save a file look like buttons. */
  links: { label?: string; links: readonly Datum[] };
  list: { items: readonly string[] };
  facts: { facts: readonly (readonly [label: string, value: Datum, unit?: Unit])[] };
  figures: { figures: readonly Figure[] };
  /** On a narrow screen, each row of a `stacked` one is a few lines, so that no column is out of sight. */
  table: { columns: readonly Column[]; rows: readonly (readonly Datum[])[]; stacked?: boolean };
  /** With `follow`, it keeps its end in sight as it grows. */
  code: { text: string; tone?: Tone | undefined; follow?: boolean };
  /** Each line starts with `+`, `-` or a space. */
  diff: { lines: readonly string[] };
  image: { type: string; base64: string; label: string };
  /** Shown in a frame that can run nothing and load nothing. */
  html: { html: string; label: string };
  bars: {
    categories: readonly string[];
    series: readonly { readonly name: string; readonly values: readonly (number | null)[] }[];
    unit?: Unit;
    sideways?: boolean;
  };
  /** Two measures that should agree, with the band in which `y` is within `band` of `x`, as a share of it. */
  parity: {
    x: string;
    y: string;
    band: number;
    series: readonly {
      readonly name: string;
      readonly points: readonly (readonly [x: number, y: number, label: string, step: string | null])[];
    }[];
  };
  /** The reader picks a column and a dimension. A point has an item for each dimension, and a value for each column. */
  plot: {
    dimensions: readonly string[];
    columns: readonly string[];
    points: readonly {
      readonly step: string;
      readonly items: readonly string[];
      readonly values: readonly (number | null)[];
    }[];
  };
  graph: { nodes: readonly GraphNode[] };
  progress: { done: number; total: number; label: string };
  /** Each button posts the fields to its path, and leads to the job that comes of it. */
  form: {
    fields: readonly { name: string; label: string; example: string; required: boolean }[];
    buttons: readonly { label: string; description: string; path: string }[];
  };
  /** Each sends a request, and then goes to its route. */
  actions: { actions: readonly { label: string; method: 'POST' | 'DELETE'; path: string; route: string }[] };
  /** A `plain` one has no frame. A `folded` one opens at a click. */
  section: {
    title: string;
    badges?: readonly Datum[];
    look?: 'plain' | 'folded' | undefined;
    anchor?: string | undefined;
    blocks: readonly Block[];
  };
  /** Side by side where there is room. */
  row: { blocks: readonly Block[] };
  tabs: { tabs: readonly { readonly title: string; readonly blocks: readonly Block[] }[] };
}

export type BlockOf<Kind extends keyof Fields> = { readonly kind: Kind } & Readonly<Fields[Kind]>;
export type Block = { [Kind in keyof Fields]: BlockOf<Kind> }[keyof Fields];

export interface Page {
  readonly title: string;
  /** The pages above it. */
  readonly trail?: readonly { readonly text: string; readonly route: string }[];
  readonly badges?: readonly Datum[];
  readonly lead?: string | undefined;
  readonly blocks: readonly Block[];
}

/** What is around every page. */
export interface Frame {
  readonly title: string;
  readonly links: readonly { readonly text: string; readonly route: string }[];
  /** What a build is doing now, if there is one. */
  readonly activity?: string | undefined;
}
