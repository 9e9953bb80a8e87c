// Generates, from clang's AST of the headers: dist/bindings.js, with the struct layouts and function signatures that src/
// needs; their types, in dist/bindings.d.ts; and the linker's export lists.
//
//     node bindings.mjs CLANG WEBGPU_INCLUDE_DIRECTORY EXPORTS_FILE C_FILE...
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** @import { Struct, Type } from '../src/memory.js' */
/** @typedef {{ kind: string, name: string, type: { qualType: string }, value?: string, inner?: Declaration[] }} Declaration */

const [clang, webgpuDirectory, exportsFile, ...cFiles] = process.argv.slice(2);
const webDirectory = join(import.meta.dirname, '..');
/** @param {string} file */
const readText = (file) => readFileSync(file, 'utf8');

const options = ['--target=wasm32-wasi', '-Wno-deprecated', '-std=c23', '-fsyntax-only', '-Xclang', '-ast-dump=json', `-I${webgpuDirectory}`];
const astJson = execFileSync(clang, [...options, `-I${webDirectory}/../include`, `${webDirectory}/native/binding.h`], { maxBuffer: 1 << 28 });
/** @type {Declaration[]} */
const declarations = JSON.parse(astJson.toString()).inner;
/** @type {(kind: string, name: string) => Declaration | undefined} */
const findDeclaration = (kind, name) => declarations.findLast((node) => node.kind === kind && node.name === name);
/** @type {(parent: Declaration | undefined, kind: string) => Declaration[]} */
const getChildren = (parent, kind) => parent?.inner?.filter((node) => node.kind === kind) ?? [];

/** @param {string} name */
const getMembers = (name) => declarations.filter((node) => node.name === name).flatMap((node) => getChildren(node, 'FieldDecl'));

/** @type {Record<string, Type>} */
const SCALARS = {
  bool: ['bool', 1], _Bool: ['bool', 1], uint8_t: ['u8', 1], uint16_t: ['u16', 2], int32_t: ['i32', 4],
  uint32_t: ['u32', 4], size_t: ['u32', 4], uintptr_t: ['u32', 4], WGPUBool: ['flag', 4], float: ['f32', 4],
  uint64_t: ['u64', 8], ew_ticks: ['seconds', 8], double: ['f64', 8],
};
/** @type {Record<string, Struct>} */
const structs = {};
/** @type {Record<string, Record<number, string>>} */
const enums = {};

const webgpuTypes = readText(createRequire(import.meta.url).resolve('@webgpu/types/dist/index.d.ts'));
/** @param {string} name */
const normalizeName = (name) => name.toLowerCase().replaceAll('-', '');
const spellings = new Map([...webgpuTypes.matchAll(/\| "([\w-]+)"/g)].map(([, word]) => [normalizeName(word), word]));

/** @param {string} name */
function addEnum(name) {
  const constants = getChildren(findDeclaration('EnumDecl', name), 'EnumConstantDecl');
  let prefix = constants[0].name.split('_');
  while (!constants.every((node) => node.name.startsWith(`${prefix.join('_')}_`))) prefix = prefix.slice(0, -1);
  let value = -1;
  enums[name] = {};
  for (const constant of constants) {
    value = Number((constant.inner?.[0].value ?? constant.inner?.[0].inner?.[0].value) ?? value + 1);
    const word = constant.name.slice(prefix.join('_').length + 1).toLowerCase();
    const jsName = name.startsWith('WGPU') ? (spellings.get(word) ?? /^true|^false/.exec(word)?.[0]) : word;
    if (jsName) enums[name][value] = jsName;
  }
}

/** @type {(type: Type) => number} */
function getAlignment([kind, size, detail]) {
  if (kind === 'struct') return Math.max(...Object.values(structs[detail].fields).map(([, type]) => getAlignment(type)));
  return kind === 'array' ? getAlignment(detail) : size;
}

/** @param {string} name */
function addStruct(name) {
  const members = getMembers(name);
  const struct = (structs[name] = /** @type {Struct} */ ({ size: 0, fields: {} }));
  /** @type {(alignment: number) => number} */
  const alignSize = (alignment) => Math.ceil(struct.size / alignment) * alignment;
  for (const member of members) {
    const type = member.name === 'nextInChain' ? SCALARS.uintptr_t : parseType(member.type.qualType);
    const offset = alignSize(getAlignment(type));
    const stem = member.name.replace(/ies$/, 'y').replace(/s$/, '');
    const count = members.find((node) => [`${stem}Count`, `${stem}_count`].includes(node.name));
    struct.fields[member.name] = [offset, type[0] === 'pointer' && count ? ['list', 4, type[2], count.name] : type];
    struct.size = offset + type[1];
  }
  struct.size = alignSize(getAlignment(['struct', 0, name]));
}

/** @type {(name: string) => boolean} */
const isStruct = (name) => getMembers(name).length > 0;

/** @type {(spelling: string) => Type} */
function parseType(spelling) {
  const name = spelling.replace(/\b(const|struct|enum)\b/g, '').trim();
  if (name.includes('(*)')) return SCALARS.uintptr_t;
  const array = /^(.*)\[(\d+)\]$/.exec(name);
  if (array) return ['array', parseType(array[1])[1] * Number(array[2]), parseType(array[1])];
  if (/^char\s*\*$/.test(name)) return ['text', 4];
  if (name.endsWith('*')) {
    const target = name.slice(0, -1).trim();
    const isOpaque = /^(ew_|web_|host_|void)\w*$/.test(target) && !isStruct(target);
    return isOpaque ? SCALARS.uintptr_t : [spelling.includes('const') ? 'pointer' : 'out', 4, parseType(target)];
  }
  if (name in SCALARS) return SCALARS[name];
  if (isStruct(name)) {
    if (!structs[name]) addStruct(name);
    return ['struct', structs[name].size, name];
  }
  if (findDeclaration('EnumDecl', name)) {
    if (!enums[name]) addEnum(name);
    return ['enum', 4, name];
  }
  const underlyingType = findDeclaration('TypedefDecl', name)?.type.qualType;
  if (underlyingType === undefined || underlyingType.endsWith(` ${name}`)) throw new Error(`no binding for the type '${spelling}'`);
  return underlyingType.endsWith('Impl *') ? ['handle', 4, name.slice(1)] : parseType(underlyingType);
}

/** @type {(name: string) => [Type | null, ...Type[]]} */
function getSignature(name) {
  const declaration = findDeclaration('FunctionDecl', name);
  if (!declaration) throw new Error(`no header declares ${name}`);
  const result = declaration.type.qualType.split('(')[0].trim();
  /** @type {(node: Declaration) => Type} */
  const parseParameter = ({ type }) => (type.qualType === 'ew_error *' ? ['error', 4] : parseType(type.qualType));
  const returnType = result === 'ew_result' ? /** @type {Type} */ (['result', 4]) : result === 'void' ? null : parseType(result);
  return [returnType, ...getChildren(declaration, 'ParmVarDecl').map(parseParameter)];
}

/** @type {(type: Type, direction: 'CInput' | 'COutput') => string} */
function formatTypeScript([kind, , detail], direction) {
  const isInput = direction === 'CInput';
  const formatItem = () => formatTypeScript(detail, direction);
  switch (kind) {
    case 'struct':
      return `${direction}['${detail}']`;
    case 'pointer':
    case 'out':
      return isInput ? `${formatItem()} | ArrayBufferView | undefined` : formatItem();
    case 'list':
    case 'array':
      return isInput ? `ArrayLike<${formatItem()}>` : `(${formatItem()})[]`;
    case 'enum':
      return Object.values(enums[detail]).map((word) => `'${word}'`).join(' | ');
    case 'handle':
      return `${detail}${isInput ? ' | undefined' : ''}`;
    default:
      return { text: 'string', bool: 'boolean' }[kind] ?? 'number';
  }
}

/** @param {'CInput' | 'COutput'} direction */
function declareStructs(direction) {
  const lines = Object.entries(structs).filter(([name]) => !name.startsWith('WGPU')).map(([name, { fields }]) => {
    const members = Object.entries(fields).map(([key, [, type]]) => `${key}${direction === 'CInput' ? '?' : ''}: ${formatTypeScript(type, direction)}`);
    return `  ${name}: { ${members.join('; ')} }${direction === 'CInput' && 'x' in fields ? ' | readonly number[]' : ''};\n`;
  });
  return `export interface ${direction} {\n${lines.join('')}}\n`;
}

/** @type {(entry: [string, [Type | null, ...Type[]]]) => string} */
function declareCall([name, [returnType, ...parameters]]) {
  const inputs = parameters.filter(([kind]) => kind !== 'out' && kind !== 'error');
  const result = parameters.find(([kind]) => kind === 'out') ?? returnType;
  const list = inputs.map((type, index) => `p${index}: ${formatTypeScript(type, 'CInput')}`).join(', ');
  return `  ${name}(${list}): ${result ? formatTypeScript(result, 'COutput') : 'void'};\n`;
}

/** @type {(texts: string[], pattern: RegExp) => string[]} */
const findNames = (texts, pattern) => [...new Set(texts.join().match(pattern))].sort();
/** @param {string[]} names */
const getSignatures = (names) => Object.fromEntries(names.map((name) => [name, getSignature(name)]));

const sources = readdirSync(join(webDirectory, 'src')).map((name) => readText(join(webDirectory, 'src', name)));
const exported = getSignatures(findNames(sources, /(?<=\b(c|wasm)\.)(ew|web)_\w+/g));
// The sources also call extensions of wgpu-native, which webgpu.h does not declare, under conditional compilation.
const webgpuCalls = findNames(cFiles.map(readText), /\bwgpu[A-Z]\w+(?<!AddRef|Release)(?=\()/g);
const imported = getSignatures(webgpuCalls.filter((name) => findDeclaration('FunctionDecl', name)));
const version = /EW_VERSION "(.*)"/.exec(readText(join(webDirectory, '../include/emberwake/base.h')))?.[1];
for (const name of findNames(sources, /(?<=\bstructs\.)\w+/g)) parseType(name);

mkdirSync(join(webDirectory, 'dist'), { recursive: true });
const tables = Object.entries({ structs, enums, exported, imported, version });
writeFileSync(join(webDirectory, 'dist/bindings.js'), tables.map(([name, table]) => `export const ${name} = ${JSON.stringify(table)};\n`).join(''));
// A struct that only type annotations name is declared, but has no layout in bindings.js.
for (const name of findNames(sources, /(?<=\bC(In|Out)put\[')\w+/g)) parseType(name);
writeFileSync(
  join(webDirectory, 'dist/bindings.d.ts'),
  tables.map(([name, table]) => `export const ${name}: ${typeof table === 'string' ? 'string' : 'Record<string, any>'};\n`).join('') +
    declareStructs('CInput') + declareStructs('COutput') +
    `export interface Calls {\n${Object.entries(exported).map(declareCall).join('')}}\n`,
);
const flags = ['malloc', 'realloc', 'free', ...Object.keys(exported)].map((name) => `-Wl,--export=${name}\n`);
writeFileSync(`${exportsFile}.stage`, flags.join(''));
writeFileSync(`${exportsFile}.emberwake`, flags.filter((flag) => !flag.includes('web_stage_')).join(''));
