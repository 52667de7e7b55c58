// The table while it shows a real crawl.

import {stream} from './api.js';
import {$, counted} from './dom.js';

let running = null;

export function leavePreview() {
  running?.abort();
  running = null;
  $('stop').hidden = true;
}

export async function preview(asked, showRows, showProblems) {
  leavePreview();
  const own = running = new AbortController(), rows = [];
  let pages = 0;
  const tell = start => $('tally').textContent = `${start}: ${counted(rows.length, 'item')} from ${counted(pages, 'page')}`;
  $('stop').hidden = false;
  $('stop').onclick = () => own.abort();
  showRows(rows);
  tell('Crawling');
  try {
    for await (const news of stream('preview', asked, own.signal)) {
      rows.push(...news.rows);
      pages = news.pages;
      if (news.rows.length) showRows(rows);
      showProblems(news.problems);
      tell(news.ending || 'Crawling');
    }
  } catch (error) {
    if (running === own && own.signal.aborted) tell('Stopped');
    else if (running === own) $('tally').textContent = error.message;
  }
  if (running === own) $('stop').hidden = true;
}
