// Runs a script's `js`. Its promise may depend on timers, so the move goes on and the crawler asks for the outcome.

import {Refusal} from '../tree/locate.js';

const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
const {stringify} = JSON;

/** @type {import('../messages.js').CodeOutcome} */
let outcome = {};
export const codeOutcome = () => outcome;

// An expression, else statements.
function compile(code) {
  try {
    return new AsyncFunction('vars', `return (${code.replace(/[;\s]+$/, '')}\n)`);
  } catch {
    try {
      return new AsyncFunction('vars', code);
    } catch (error) {
      throw new Refusal(`js: ${error}`);
    }
  }
}

function plain(_, value) {
  if (value instanceof Node) return value.textContent;
  if (value instanceof Map) return Object.fromEntries(value);
  if (typeof value === 'bigint') return String(value);
  return typeof value === 'object' && value?.[Symbol.iterator] ? [...value] : value;
}

export function runCode(element, {value, code: {variables, reads}}) {
  const run = compile(value), own = outcome = {pending: true};
  const finish = result => Object.assign(own, {pending: false}, result);
  run.call(element ?? window, variables)
    .then(result => finish(reads ? {json: stringify(result, plain)} : {}))
    .catch(error => finish({error: String(error).split('\n')[0]}));
}
