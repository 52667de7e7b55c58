// JSON for what IndexedDB can hold. Anything but a JSON scalar becomes [kind, ...parts].

import {real} from '../core/real.js';
import {fromBase64, toBase64} from '../core/text.js';

export async function pack(value) {
  const all = values => real.Promise.all(Array.from(values, pack));
  if (value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value)) return value;
  if (typeof value !== 'object') return [typeof value, String(value)];
  if (value instanceof real.Date) return ['Date', value.getTime()];
  if (value instanceof RegExp) return ['RegExp', value.source, value.flags];
  if (value instanceof Blob) return ['Blob', toBase64(await value.arrayBuffer()), value.type, Reflect.get(value, 'name')];
  if (value instanceof ArrayBuffer) return ['ArrayBuffer', toBase64(value)];
  if (ArrayBuffer.isView(value)) {
    return ['View', value.constructor.name, toBase64(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength))];
  }
  if (value instanceof Map || value instanceof Set || Array.isArray(value)) return [value.constructor.name, await all(value)];
  return ['Object', await all(Object.entries(value))];
}

export function unpack(packed) {
  if (!Array.isArray(packed)) return packed;
  const [kind, first, second, third] = packed;
  return {
    undefined: () => undefined,
    number: () => Number(first),
    bigint: () => BigInt(first),
    Date: () => new real.Date(first),
    RegExp: () => new RegExp(first, second),
    Blob: () => third ? new File([fromBase64(first)], third, {type: second}) : new Blob([fromBase64(first)], {type: second}),
    ArrayBuffer: () => fromBase64(first),
    View: () => new globalThis[first](fromBase64(second)),
    Map: () => new Map(first.map(unpack)),
    Set: () => new Set(first.map(unpack)),
    Array: () => first.map(unpack),
    Object: () => Object.fromEntries(first.map(unpack)),
  }[kind]();
}
