// The items. A column's heading renames or removes its field.

import {$, button, make, tint} from './dom.js';

const [head, body] = $('items').firstElementChild.children;

export function nameInput(name, renamed) {
  const input = make('input', {value: name, size: Math.max(name.length, 4), spellcheck: false, className: 'field'});
  input.setAttribute('aria-label', `Name of the field ${name}`);
  input.onchange = () => renamed(input.value.trim());
  return tint(input, name);
}

export function showRows(rows, change) {
  const records = rows.map(pairs => new Map(pairs));
  const names = [...new Set(records.flatMap(record => [...record.keys()]))];
  head.replaceChildren(make('tr', {}, ...names.map(old_name => make('th', {},
    nameInput(old_name, name => change({kind: 'rename', old_name, name})),
    button('×', () => change({kind: 'remove', name: old_name}), {title: `Remove ${old_name}`, className: 'remove'})))));
  body.replaceChildren(...records.map(record => make('tr', {}, ...names.map(name => {
    const text = record.get(name);
    return make('td', text == null ? {className: 'null'} : {title: text}, text ?? '');
  }))));
}
