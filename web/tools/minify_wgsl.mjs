// Minifies the shaders to make the module smaller: it removes comments and whitespace, and shortens names. A shader is
// linked from many files at run time, so each name is changed consistently in all files, or in none. The `//! import`
// lines are removed with the other comments, because cmake/Embed.cmake reads them from the original files.
//
//     node minify_wgsl.mjs CLANG ROOT GENERATED_DIRECTORY OUTPUT_DIRECTORY FILE...
//
// Each FILE is a shader, or a C file that may refer to names in the shaders. OUTPUT_DIRECTORY/wgsl_names.h makes the
// declarations that C exports to shaders use the short names too.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const [clang, root, generatedDirectory, outputDirectory, ...files] = process.argv.slice(2);
/** @param {string} file */
const readText = (file) => readFileSync(file, 'utf8');
/** @type {(text: string, pattern: RegExp) => string[]} */
const matchAll = (text, pattern) => text.match(pattern) ?? [];
const NAME = /(?<![\w@])[A-Za-z_]\w*/g;

const sources = new Map(files.filter((file) => file.endsWith('.wgsl')).map((file) => [file, readText(file).replace(/\/\/.*/g, '')]));
const original = [...sources.values()].join('\n');
const cSource = files.filter((file) => !sources.has(file)).map(readText).join('\n').replace(/\/\*[^]*?\*\//g, '');

const headerDefiners = files.filter((file) => file.endsWith('.c') && readText(file).includes('EW_SHADER_HEADER('));
const includeOptions = [generatedDirectory, ...['include', 'src', 'apps'].map((name) => join(root, name))].map((directory) => `-I${directory}`);
const preprocessed = execFileSync(clang, ['-E', '-std=c23', '-DEW_WGSL_NAME(name)=@name@', ...includeOptions, ...headerDefiners], { encoding: 'utf8', maxBuffer: 1 << 28 });
const exportedByC = new Set(matchAll(preprocessed, /(?<=@)\w+(?=@)/g));

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const DECLARED = /(?<=\b(let|var(<[^>]*>)?|const) )\w+|(?<!case )\b(?!default:)[a-z_]\w*(?=: )/gi;
const FUNCTION = /^fn [^]*?^}/gm;
const functions = new Set(matchAll(original, /(?<=\b(fn|struct|alias) )\w+/g));
const globals = new Set([...functions, ...matchAll(original.replace(FUNCTION, ''), /(?<=\b(var(<[^>]*>)?|const|override) )\w+/g)]);

/** Renames a function's local variables to single letters, except those whose name also has another meaning in it. */
const shortenLocals = (/** @type {string} */ text) => {
  const reservedNames = new Set(matchAll(text, /\w+(?=[(<])|(?<=[<@]|builtin\()\w+/g));
  const locals = [...new Set(matchAll(text, DECLARED))].filter((name) => !reservedNames.has(name) && !globals.has(name));
  const usedLetters = matchAll(text, /(?<![\w.])\w\b/g).filter((name) => !locals.includes(name));
  const letters = [...LETTERS].filter((letter) => !usedLetters.includes(letter));
  return text.replace(/(?<![\w@.])[A-Za-z_]\w*/g, (name) => letters[locals.indexOf(name)] ?? name);
};

const shaders = new Map([...sources].map(([file, text]) => [file, text.replace(FUNCTION, shortenLocals)]));
const wgsl = [...shaders.values()].join('\n');
const declared = new Set([...functions, ...[...exportedByC, ...matchAll(wgsl, DECLARED)].filter((name) => name.length > 2)]);
// C names entry points and override constants in strings, and generates some declarations.
const stringsInC = matchAll(cSource.replace(/^#include.*/gm, ''), /"(\\.|[^"\\\n])*"/g);
const externalNames = new Set(matchAll(wgsl, /(?<=@(vertex|fragment|compute)\b[^{]*?\bfn )\w+|(?<=\boverride )\w+/g));
const namedInC = [
  ...stringsInC.filter((text) => /\{|^"alias \w|;( ?\}|\\n)?"$|\w\(\w/.test(text) || externalNames.has(text.slice(1, -1))),
  ...matchAll(preprocessed, /(?<=@\s*":"\s*")\w+/g), // The types of members.
];
// volume_dispatch.c builds the names of each effect type's trace function and first binding.
const generatedInC = matchAll(original, /(?<=\bfn )trace_\w+(?=\(\s*\w+: u32,\s*\w+: Ray\b)|\b\w+_first_binding\b/g);
const languageNames = [
  ...matchAll(wgsl, /\w+(?=[(<])/g).filter((name) => !functions.has(name) && !/^[A-Z]/.test(name)),
  ...matchAll(wgsl, /@(builtin|interpolate)\([^)]*|(?<=\b(var|texture_storage\w+)<)[^>]*|(?<=\bptr<)\w+|\.([xyzw]{1,4}|[rgba]{1,4}|fract|exp|whole|old_value|exchanged)\b|\bdefault\b/g),
];
// Users' code is linked with these files.
const publicSources = [...shaders].filter(([file]) => /(hooks|atmosphere)\.wgsl$/.test(file)).map(([, text]) => text);
const preservedNames = new Set(matchAll([...namedInC, ...generatedInC, ...languageNames, ...publicSources].join(' '), NAME));

const renamableNames = new Set([...matchAll(wgsl, NAME), ...exportedByC].filter((name) => declared.has(name) && !preservedNames.has(name)));
// A short name starts with a capital letter, so it differs from every keyword, swizzle and local. Hooks cannot collide with
// it, because their module-scope names are given a prefix.
const usedNames = new Set([...matchAll(wgsl, NAME), ...preservedNames]);
const shortNames = [...LETTERS.slice(26)].flatMap((first) => [...`${LETTERS}0123456789`].map((second) => first + second));
const availableNames = [...shortNames, ...shortNames.map((name) => `${name}_`)].filter((name) => !usedNames.has(name));
const renamed = new Map([...renamableNames].map((name, index) => [name, availableNames[index] ?? name]));

for (const [file, text] of shaders) {
  const target = join(outputDirectory, relative(root, file));
  const renamedText = text.replace(NAME, (name) => renamed.get(name) ?? name).replace(/\s+/g, ' ');
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, `${renamedText.replace(/(?<=[\w)\]]) (?!\w)|(?<!\w) (?=[\w(@])|(?<=[;,{}]) /g, '').replace(/,(?=[)}])/g, '').replace(/(?<=\d\.)0\b|(?<![\w.])0(?=\.\d)(?!\.0\b)/g, '')}\n`);
}

const definitions = [...exportedByC].map((name) => `#define EW_WGSL_NAME_${name} "${renamed.get(name) ?? name}"\n`);
writeFileSync(join(outputDirectory, 'wgsl_names.h'), `#define EW_WGSL_NAME(name) EW_WGSL_NAME_##name\n${definitions.join('')}`);
