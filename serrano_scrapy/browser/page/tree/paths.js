// Ways up and down the tree, through shadow roots.

import {childrenOf} from '../../../dom/dump.js';

export const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
export const lineOf = node => node ? [node, ...lineOf(parentOf(node))] : [];

export function elementAt(path) {
  return path.reduce((element, index) => element && childrenOf(element)[index], document.documentElement);
}

export function pathOf(element) {
  const parent = element.parentElement ?? element.getRootNode().host;
  return parent ? [...pathOf(parent), Array.prototype.indexOf.call(childrenOf(parent), element)] : [];
}
