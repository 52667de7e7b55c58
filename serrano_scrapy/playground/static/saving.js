// The Save button, and its questions.

import {call, Refusal} from './api.js';
import {tell} from './dialog.js';
import {$, button, make} from './dom.js';

export const nameField = /** @type {HTMLInputElement} */ ($('name'));

export async function save(state, overwrite = false) {
  const name = nameField.value;
  if (!name.trim()) return nameField.focus();
  try {
    const {file, command} = await call('save', {...state, name, overwrite});
    tell([make('h2', {}, `Saved ${file}`), make('p', {}, 'Run it with:'), make('pre', {}, command)]);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const replace = error.status === 409 ? [button('Replace it', () => save(state, true), {className: 'primary'})] : [];
    tell([make('p', {}, error.message)], ...replace);
  }
}

// shop.example.com gives "example"; bib/index.html gives "bib".
export function nameFor(url) {
  const host = URL.canParse(url) ? new URL(url).hostname.split('.').at(-2) : url.split(/[/.]/)[0];
  return /^[a-z][\w-]*$/i.test(host ?? '') ? host : 'site';
}
