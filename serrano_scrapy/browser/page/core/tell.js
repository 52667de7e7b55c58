// The console is the one way to reach the crawler from a document that is going away. The page's own
// messages would only cost time.

import {NEWS_MARK} from '../settings.js';

const debug = console.debug;
export const tell = news => debug(NEWS_MARK + JSON.stringify(news));
for (const name of ['log', 'debug', 'info', 'warn', 'error', 'trace', 'table', 'dir', 'group', 'groupEnd']) {
  console[name] = () => {};
}
