// The snapshots that the crawler has taken of the document.

import {dumpDocument} from '../../../dom/dump.js';
import {volatilePositions} from './volatile.js';

const KEPT_SNAPSHOTS = 8;
export const snapshots = new Map();  // serial -> elements, so that Python can name one by its position

/**
 * @param {import('../messages.js').SnapshotOrder} order
 * @returns {import('../messages.js').SnapshotNews}
 */
export function takeSnapshot({serial, layout}) {
  const {dump, elements} = dumpDocument(layout);
  snapshots.set(serial, elements);
  if (snapshots.size > KEPT_SNAPSHOTS) snapshots.delete(snapshots.keys().next().value);
  return {dump, ...volatilePositions(elements)};
}

/** An element's position in a later snapshot, or -1. A snapshot that is followed from is kept as if it were new. */
export function follow(earlier, position, later) {
  const elements = snapshots.get(earlier);
  if (snapshots.delete(earlier)) snapshots.set(earlier, elements);
  return snapshots.get(later)?.indexOf(elements?.[position]) ?? -1;
}
