// The console is the one way to reach the crawler from a document that is going away. The page's own
// messages would only cost time.

import {NEWS_MARK} from '../settings.js';

const debug = console.debug;
/** @param {import('../messages.js').Remark} remark */
export const tell = remark => debug(NEWS_MARK + JSON.stringify(remark));
for (const name of ['log', 'debug', 'info', 'warn', 'error', 'trace', 'table', 'dir', 'group', 'groupEnd']) {
  console[name] = () => {};
}
