// A connection made of requests: GETs that wait for the server's messages, and POSTs that carry the page's.
// It shows in a session's token, which a first request to their path lacked and both kinds then have.

import {MIN_TOKEN_LENGTH, STREAM_PATIENCE_MS} from '../limits.js';
import {Channel} from './channel.js';

const paths = new Map();  // by origin and path: the first request's values, and the sessions by token
const MAX_PATHS = 500;

function sessionOf(url) {
  const path = url.origin + url.pathname, values = [...url.searchParams.values()];
  const known = paths.get(path);
  if (!known) {
    if (paths.size < MAX_PATHS) paths.set(path, {first: new Set(values), sessions: new Map()});
    return null;
  }
  const tokens = values.filter(value => value.length >= MIN_TOKEN_LENGTH && !known.first.has(value));
  const session = tokens.map(token => known.sessions.get(token)).find(Boolean) ?? {methods: new Set(), ends: [], channel: null};
  if (!session.methods.size) tokens.forEach(token => known.sessions.set(token, session));
  return tokens.length ? session : null;
}

// `end` ends the work that the request counts as. Gives what to call with the status of its answer, if it may be a poll.
export function watchPolling(method, address, end) {
  const url = String(address).includes('?') && URL.parse(address, document.baseURI);
  const session = url && sessionOf(url), isPoll = method.toUpperCase() === 'GET';
  if (!session) return null;
  session.methods.add(isPoll);
  if (isPoll) session.ends.push(end);
  if (session.methods.size > 1) {
    const hasSent = !isPoll || !session.channel;
    session.channel ??= new Channel('poll', url.href, STREAM_PATIENCE_MS);
    if (hasSent) session.channel.sent();
    session.ends.splice(0).forEach(each => each());
  }
  return status => {
    if (status !== 200) session.channel?.close(); else if (isPoll) session.channel?.heard();
  };
}
