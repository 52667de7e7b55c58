// A new window's empty document hands its global object on to the next, and this script is not run again.
// So what belongs to a document is set up here, on the first use.

/** @type {(() => void)[]} */
const steps = [];
let startedFor = null;

/** @param {() => void} step */
export function atDocumentStart(step) {
  steps.push(step);
}

export function start() {
  if (startedFor === document) return;
  startedFor = document;
  for (const step of steps) step();
}
