// Where the document is going, if anywhere.

export const LEAVING_EVENTS = ['beforeunload', 'pagehide', 'unload', 'visibilitychange'];

export const journey = {
  leaving: false,
  elsewhere: false,  // it has sent another frame away
  windows: 0,  // opened since the crawler last heard
  isOpener: false,
  /** @type {string | null} A URL that is not of the web. */
  refused: null,
  /** @type {import('../messages.js').DownloadNews | null} */
  download: null,
  stays: false,  // it may not leave just now
  retired: false,
};
