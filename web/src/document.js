// Serializes plain objects and YAML to the tokens that native/tokens.c reads. The C code validates every key.
import { Disposable } from './disposable.js';
import { EmberwakeError } from './error.js';

const [SCALAR, ALIAS, LIST, MAP, END_OF_COLLECTION] = [1, 2, 3, 4, 5];
const MAX_NESTING = 32;
const MAX_SCENE_BYTES = 16 << 20;

/** @type {(kind: number, text?: string, anchor?: string, location?: { line: number, col: number }) => string} */
function serializeToken(kind, text = '', anchor = '', { line, col } = { line: 0, col: 0 }) {
  if (text.includes('\0') || text.includes('\x1f')) throw new EmberwakeError('invalid', `${JSON.stringify(text)} has a control character`);
  return `${kind}${line}\x1f${col}\x1f${anchor}\x1f${text}\x1f`;
}

/** @type {(kind: number, items: string[]) => string} */
const serializeCollection = (kind, items) => serializeToken(kind) + items.join('') + serializeToken(END_OF_COLLECTION);

/** @param {unknown} value */
const isPlainObject = (value) => typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** @type {(value: any, depth?: number) => string} */
export function tokenizeValue(value, depth = 0) {
  if (typeof value !== 'object' || value === null) return serializeToken(SCALAR, String(value ?? ''));
  if (depth > MAX_NESTING) throw new EmberwakeError('invalid', `the value is nested more than ${MAX_NESTING} deep`);
  if (value instanceof Asset) return serializeToken(SCALAR, value.file);
  if (Symbol.iterator in value) return serializeCollection(LIST, Array.from(value, (item) => tokenizeValue(item, depth + 1)));
  if ('x' in value && 'y' in value && 'z' in value && typeof value.x === 'number') return tokenizeValue([value.x, value.y, value.z]);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return serializeCollection(MAP, entries.map(([key, item]) => serializeToken(SCALAR, key) + tokenizeValue(item, depth + 1)));
}

/**
 * The YAML parser is imported dynamically, so that only pages that use YAML download it.
 * @type {(text: string, name: string) => Promise<string>}
 */
export async function tokenizeYaml(text, name) {
  if (text.length > MAX_SCENE_BYTES) throw new EmberwakeError('limit', `${name}:1:1: a scene file may be ${MAX_SCENE_BYTES >> 20} MiB at most`);
  const { LineCounter, isAlias, isCollection, isMap, isPair, parseAllDocuments } = await import('yaml');
  const lineCounter = new LineCounter();
  let tokens = '';
  let currentLine = 1;
  /** @param {any} node */
  const appendNode = (node) => {
    if (isPair(node)) return [node.key, node.value].forEach(appendNode);
    const location = node ? lineCounter.linePos(node.range[0]) : { line: currentLine, col: 1 };
    // The token stream preserves the line breaks of `text`, because some error messages count them.
    for (; currentLine < location.line; currentLine++) tokens += '\n';
    if (isAlias(node)) {
      tokens += serializeToken(ALIAS, '', node.source, location);
    } else if (isCollection(node)) {
      tokens += serializeToken(isMap(node) ? MAP : LIST, '', node.anchor, location);
      node.items.forEach(appendNode);
      tokens += serializeToken(END_OF_COLLECTION);
    } else {
      tokens += serializeToken(SCALAR, node?.source, node?.anchor, location);
    }
  };
  for (const { errors, contents } of parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false, lineCounter })) {
    const [error] = errors;
    const location = error && lineCounter.linePos(error.pos[0]);
    if (error) throw new EmberwakeError('invalid', `${name}:${location.line}:${location.col}: ${error.message}`);
    appendNode(contents);
  }
  return tokens;
}

/**
 * Merges plain objects key by key, and replaces all other values. The result shares no array or plain object with `changes`.
 * @type {<T>(base: T, changes: any, depth?: number) => T}
 */
export function mergeDeep(base, changes, depth = 0) {
  if (depth > MAX_NESTING) return changes;
  if (changes?.[Symbol.iterator] && typeof changes === 'object') return /** @type {any} */ (Array.from(changes, (item) => mergeDeep(undefined, item, depth + 1)));
  if (!isPlainObject(changes)) return changes;
  /** @type {any} */
  const merged = isPlainObject(base) ? { ...base } : {};
  for (const key of Object.keys(changes)) merged[key] = mergeDeep(merged[key], changes[key], depth + 1);
  return merged;
}

/**
 * An image or a mesh in a world. Pass it wherever a scene would have a file name. After `dispose`, its memory is reused once no
 * effect or live particle uses it.
 */
export class Asset extends Disposable {
  /**
   * @internal
   * @param {Disposable} world
   * @param {{ index: number, generation: number }} id
   * @param {'png' | 'mesh'} kind
   * @param {() => void} free
   */
  constructor(world, { index, generation }, kind, free) {
    super(world, free);
    /** @readonly */
    this.file = `${index},${generation}.${kind}`;
  }
}
