// What endless work changes by itself, such as a clock or a carousel. Loop detection leaves it out.

import {DRIFT_GAP_MS, MAX_DRIFT_SAMPLES} from '../limits.js';
import {clock} from '../time/clock.js';
import {rotations} from '../time/rotations.js';
import {differences, outlineDocument} from './outline.js';
import {elementAt} from './paths.js';

// With each element: whether its whole subtree changes, and the carousel that alone changes it, if one does.
/** @type {Map<Element, {whole: boolean, rotation: import('../time/timers.js').Chain | null}>} */
const findings = new Map();
/** @type {Map<Element, boolean>} Those that are volatile now, and whether as a whole. */
export const volatileElements = new Map();
export const drift = {baseline: null, samples: 0, nextAt: 0, chains: new Set(), found: []};

export function forgetDrift() {
  Object.assign(drift, {baseline: null, samples: 0, nextAt: 0, chains: new Set(), found: []});
}

// Called before a timer of a recurring chain runs, once the event's own effects have had time to end.
export function beforeRecurringTick() {
  drift.baseline ??= outlineDocument();
}

export function afterRecurringTick(chain) {
  if (!drift.baseline) return;
  drift.chains.add(chain);
  if (clock.elapsed >= drift.nextAt && drift.samples < MAX_DRIFT_SAMPLES) sampleDrift();
}

export function sampleDrift() {
  if (!drift.baseline || !drift.chains.size) return;
  const now = outlineDocument();
  drift.found.push({chains: drift.chains, changes: differences(drift.baseline, now)});
  Object.assign(drift, {baseline: now, chains: new Set(), nextAt: clock.elapsed + DRIFT_GAP_MS * ++drift.samples});
}

// Only what chains changed that are still running counts: one that has ended was delivering a result.
export function keepDrift() {
  sampleDrift();
  for (const {chains, changes} of drift.found) {
    const [first, ...others] = chains;
    if (!changes.length || ![first, ...others].every(chain => chain.endless)) continue;
    const rotation = first.targets && !others.length ? first : null;
    if (rotation) rotations.add(rotation);
    for (const [path, whole] of changes) noteFinding(elementAt(path), whole, rotation);
  }
  forgetDrift();
}

// An element stays volatile when the page around it shifts.
function noteFinding(element, whole, rotation) {
  const known = findings.get(element) ?? {whole, rotation};
  if (element) findings.set(element, {whole: whole || known.whole, rotation: known.rotation === rotation ? rotation : null});
}

export function updateVolatile() {
  volatileElements.clear();
  for (const [element, {whole, rotation}] of findings) {
    if (!element.isConnected) findings.delete(element);
    else if (!rotation?.steered) volatileElements.set(element, whole);
  }
}

// As Page.digest takes them.
export function volatilePositions(elements) {
  const volatile = [], rotating = [];
  for (const [n, element] of findings.size ? elements.entries() : []) {
    const finding = findings.get(element), position = finding?.whole ? -n - 1 : n;
    if (volatileElements.has(element)) volatile.push(position);
    if (finding?.rotation) rotating.push(position);
  }
  return {volatile, rotating};
}

export function isVolatile(node) {
  const element = node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement;
  for (let at = element; at; at = at.parentElement) if (volatileElements.get(at)) return true;
  return volatileElements.has(element);
}
