// Output formats that Python and the libraries have changed, with no change to any value.

/** Patterns and their replacements, applied in order. */
export type Replacements = readonly (readonly [RegExp, string])[];

export const LIBRARY_FORMATS: Replacements = [
  // What %%writefile says depends on whether an earlier run left the file.
  [/^Overwriting (?=\S+$)/gm, 'Writing '],
  // The headings and footnotes of DataFrame.info() and of statsmodels' summaries.
  [/^ #\s+Column +(Non-Null Count +)?Dtype *\n[- ]+$|^dtypes: .*\(\d+\)$/gm, ''],
  [/^ \d+ +(?=\S.* \d+ non-null )/gm, ''],
  [/^\w*Index(?=: \d+ entries)/gm, 'Index'],
  [/\[95\.0% Conf\. Int\.\]|\[0\.025 +0\.975\]|Covariance Type: +nonrobust/g, ''],
  [/\b(Warnings|Notes):\s{1,9}\[1\] Standard Errors assume.*/g, ''],
  [/\bavg \/ total\b/g, 'weighted avg'],
  // Types.
  [/<(type|class) '(?:[\w.]+\.)?(\w+)'>/g, '$2'],
  [/^(?:sklearn|pandas|scipy)(?:\.\w+)*\.([A-Z]\w+)$/gm, '$1'],
  [/\b(np|numpy)\.(True|False)_/g, '$2'],
  [/\b(?:np|numpy)\.(?:u?int\d+|float\d+|str_)\(('[^']{0,2000}'|[^()']{0,100})\)/g, '$1'],
  [/<(\d+)x(\d+) sparse matrix of type '+(\w+)'+\s+with (\d+) stored[^<>]*>/g, 'sparse $1 $2 $3 $4'],
  [
    /<[\w ]+ sparse \w+ of dtype '(\w+)'\s+with (\d+) stored elements (?:\(.{0,100}\) )?and shape \((\d+), (\d+)\)>/g,
    'sparse $3 $4 $1 $2',
  ],
  [/(\d)L\b/g, '$1'],
  [/\b(Int64|UInt64|Float64)Index\b/g, 'Index'],
  [/\b(datetime64|M8)\[\w+\]/g, 'datetime64'],
  [/\b(u?int|float)(8|16|32|64)\b(?!\()/g, '$1'],
  [/<(?:\w+\.)+(\w+) object(?: at 0x\w+)?>/g, '<$1 object>'],
  [/\bNaN\b/g, 'nan'],
];

export function applyReplacements(text: string, replacements: Replacements): string {
  return replacements.reduce((rest, [form, kept]) => rest.replace(form, kept), text);
}
