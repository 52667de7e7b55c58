// What endless work changes by itself, such as a clock or a carousel. Loop detection leaves it out.

const MAX_SAMPLES = 12;
const volatilePaths = new Map();  // path -> whether the element's whole subtree is volatile
const drift = {baseline: null, samples: 0, nextAt: 0, chains: new Set(), found: []};

// Positions stand for elements, since a page that renders again makes new ones.
function outline(element) {
  let own = element.localName;
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    own += ` ${name}=${Element.prototype.getAttribute.call(element, name)}`;
  }
  for (const node of element.childNodes) if (node.nodeType === Node.TEXT_NODE) own += node.data;
  if (typeof element.value === 'string') own += element.value;
  return {own, children: Array.from(childrenOf(element), outline)};
}

function differences(before, now, path, found) {
  if (before.children.length !== now.children.length) return found.push([path, true]);
  if (before.own !== now.own) found.push([path, false]);
  now.children.forEach((child, i) => differences(before.children[i], child, [...path, i], found));
}

function forgetDrift() {
  Object.assign(drift, {baseline: null, samples: 0, nextAt: 0, chains: new Set(), found: []});
}

// Called before a timer of a recurring chain runs, once the event's own effects have had time to end.
function beforeRecurringTick() {
  drift.baseline ??= outline(document.documentElement);
}

function afterRecurringTick(chain) {
  if (!drift.baseline) return;
  drift.chains.add(chain);
  if (clock.elapsed >= drift.nextAt && drift.samples < MAX_SAMPLES) sampleDrift();
}

function sampleDrift() {
  if (!drift.baseline || !drift.chains.size) return;
  const now = outline(document.documentElement), changes = [];
  differences(drift.baseline, now, [], changes);
  drift.found.push({chains: drift.chains, changes});
  // The gaps grow, so that no period of the page's stays in step with them.
  Object.assign(drift, {baseline: now, chains: new Set(), nextAt: clock.elapsed + 130 * ++drift.samples});
}

// Only what chains changed that are still running counts: one that has ended was delivering a result.
function keepDrift() {
  sampleDrift();
  for (const {chains, changes} of drift.found) {
    if (![...chains].every(chain => chain.endless)) continue;
    for (const [path, whole] of changes) volatilePaths.set(path.join(), whole || volatilePaths.get(path.join()));
  }
  forgetDrift();
}

const volatileElements = new Map();  // element -> whole; it stays volatile when the page around it shifts

function resolveVolatile() {
  for (const [path, whole] of volatilePaths) {
    const element = elementAt(path ? path.split(',') : []);
    if (element) volatileElements.set(element, whole || volatileElements.get(element));
  }
  volatilePaths.clear();
  for (const element of volatileElements.keys()) if (!element.isConnected) volatileElements.delete(element);
}

// As Page.digest takes them.
function volatilePositions(elements) {
  if (!volatileElements.size) return [];
  return elements.flatMap((element, n) =>
    volatileElements.has(element) ? [volatileElements.get(element) ? -n - 1 : n] : []);
}
