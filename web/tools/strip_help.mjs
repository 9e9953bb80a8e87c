// Copies a C file without the help texts of its field tables, which only the command line and the viewer show.
//
//     node strip_help.mjs INPUT OUTPUT
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const [input, output] = process.argv.slice(2);
const FIELD_TABLE = /\bew_field \w+\[\w*\] = \{[^]*?\};/g;
const ADJACENT_STRINGS = /"(\\.|[^"\\])*"(\s*"(\\.|[^"\\])*")*/g;

/** A help text is the only string in a row that ends with a period. Line numbers are preserved. */
const stripHelp = (/** @type {string} */ text) => (text.endsWith('."') ? `nullptr${text.replace(/[^\n]/g, '')}` : text);

mkdirSync(dirname(output), { recursive: true });
writeFileSync(output, `#line 1 "${input}"\n${readFileSync(input, 'utf8').replace(FIELD_TABLE, (table) => table.replace(ADJACENT_STRINGS, stripHelp))}`);
