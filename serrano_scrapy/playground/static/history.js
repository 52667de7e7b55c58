// The states that the work has been in, by clicks and by typing alike. The present one is kept on the server too.
// A state is the kind that is being written, the text of each kind, the route, and whether its steps have been run.

import {call} from './api.js';
import {$} from './dom.js';
import {nameField} from './saving.js';

const BURST_MS = 1000;  // keystrokes closer together than this are undone together

let states = [], present = -1, typedAt = -Infinity;
let keeping = Promise.resolve();

export const now = () => states[present];

export const withText = (state, text) => ({...state, texts: {...state.texts, [state.kind]: text}});

export function begin(first) {
  states = first;
  present = states.length - 1;
  enableButtons();
}

export function push(state) {
  states.splice(++present, Infinity, state);
  typedAt = -Infinity;
  keep();
}

// For a change that is no step of its own.
export function amend(state) {
  states[present] = state;
  keep();
}

export function type(text) {
  const state = {...withText(now(), text), isTried: false};
  if (performance.now() - typedAt < BURST_MS) amend(state); else push(state);
  typedAt = performance.now();
}

export function step(by) {
  if (states[present + by]) present += by;
  typedAt = -Infinity;
  keep();
}

function enableButtons() {
  $('undo').toggleAttribute('disabled', present === 0);
  $('redo').toggleAttribute('disabled', present === states.length - 1);
}

// One call at a time, so that an older state cannot arrive last.
export function keep() {
  enableButtons();
  keeping = keeping.then(() => call('keep', {state: now(), name: nameField.value})).then(() => '', error => error.message)
    .then(trouble => void ($('unkept').textContent = trouble && `Your draft is not being kept. ${trouble}`));
}
