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
