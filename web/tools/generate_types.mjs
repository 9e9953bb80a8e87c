// Writes dist/parameters.d.ts, the keys of effects and scenes, from the JSON Schema on standard input.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const schema = JSON.parse(readFileSync(0, 'utf8'));

/** @type {(rule: any, inScene: boolean) => string} */
function formatMembers({ properties }, inScene) {
  const members = Object.entries(properties).filter(([key]) => inScene || !['parent', 'copies'].includes(key));
  const lines = members.map(([key, rule]) => `${rule.description ? `/** ${rule.description} */\n` : ''}${key}?: ${formatType(rule, inScene)};`);
  return `{\n${lines.join('\n')}\n}`;
}

/**
 * Outside a scene, no parameter can be keyed, and a file is specified as an Asset.
 * @type {(rule: any, inScene: boolean) => string}
 */
function formatType(rule, inScene) {
  /** @param {any} child */
  const formatChild = (child) => formatType(child, inScene);
  if (rule.$ref) return formatChild(schema.definitions[rule.$ref.split('/').pop()]);
  if (rule.allOf) return inScene ? 'SceneEffect' : 'EffectParameters[keyof EffectParameters]';
  if (rule.anyOf) return rule.anyOf.filter((/** @type {any} */ option) => inScene || !(option.properties?.keys || option.$ref?.endsWith('/csv'))).map(formatChild).join(' | ');
  if (rule.enum || rule.const) return (rule.enum ?? [rule.const]).map((/** @type {unknown} */ value) => JSON.stringify(value)).join(' | ');
  if (rule.properties) return formatMembers(rule, inScene);
  if (rule.additionalProperties) return `Record<string, ${formatChild(rule.additionalProperties)}>`;
  if (Array.isArray(rule.items)) return `readonly [${rule.items.map(formatChild).join(', ')}]`;
  if (rule.items) return `readonly (${formatChild(rule.items)})[]${rule.minItems === 3 && rule.maxItems === 3 ? ' | Xyz' : ''}`;
  if (rule.type === 'string' && !inScene && !rule.description) return rule.pattern?.includes('json') ? 'never' : 'Asset';
  return [rule.type].flat().map((type) => (type === 'integer' ? 'number' : type)).join(' | ');
}

/** @type {any[]} */
const cases = schema.properties.effects.additionalProperties.allOf;
/** @param {any} option */
const getEffectType = (option) => option.if.properties.type.const;
/** @type {(option: any, inScene: boolean) => string} */
const formatParameters = (option, inScene) => formatMembers({ properties: { ...option.then.properties, type: { const: getEffectType(option) } } }, inScene);

writeFileSync(
  join(import.meta.dirname, '../dist/parameters.d.ts'),
  `type Xyz = { x: number, y: number, z: number };
type Asset = { readonly file: string };
export interface EffectParameters {\n${cases.map((option) => `${getEffectType(option)}: ${formatParameters(option, false)};`).join('\n')}\n}
type SceneEffect = ${cases.map((option) => formatParameters(option, true)).join(' | ')};
export type Scene = ${formatType(schema, true)};
`,
);
