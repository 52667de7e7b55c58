// Replays a run of moves inside the page, with imitated clicks and the recorded replies. See replayer.py.

let playback = null;  // during such a move: the replies not yet given, and the requests that wait for one

// Replays of one move that agree in this are taken to agree in all.
function outcomeOfTurn(withDom) {
  const root = document.documentElement;
  // A password could be guessed from the hash.
  if (!root || window.length || work.streams || work.workers || root.querySelector('input[type=password i]')) return null;
  const parts = [location.href, randomState, ...[...work.asked.keys()].sort()];
  if (withDom) parts.push(root.getHTML({shadowRoots: [...shadowRoots]}));
  return hashText(0, parts.join('\n'));
}

// What it takes to make the move that has just ended again, and to check that it went the same way.
function takeOfTurn(withDom) {
  const outcome = outcomeOfTurn(withDom);
  const imitable = !codeTraits.has('tells-input') && !turn.loaded && !turn.lostRequest && (!turn.hadInput || Boolean(turn.press));
  return outcome === null ? null : {outcome, withDom, imitable, readsFocus, press: turn.press, layout: turn.usedLayout};
}

function awaitRecorded(method, url) {
  return new real.Promise(resolve => playback.waiting.push({key: `${method.toUpperCase()} ${url.split('#')[0]}`, resolve}));
}

// Once the page waits for nothing else, gives it the next reply. Says whether there was a request.
function answerRecorded() {
  if (!playback?.waiting.length || work.open > playback.waiting.length) return false;
  const {replies, waiting} = playback, askerOf = reply => waiting.findIndex(({key}) => key === reply.key);
  const next = replies.findIndex(reply => askerOf(reply) >= 0);
  const [reply] = next < 0 ? [] : replies.splice(next, 1);
  playback.diverged ||= !reply;
  waiting.splice(reply ? askerOf(reply) : 0, 1)[0].resolve(reply);
  return true;
}

async function fetchRecorded(args) {
  const request = new Request(...args);
  if (!isWeb(request.url)) return real.fetch(request);
  request.signal.throwIfAborted();
  const reply = await awaitRecorded(request.method, request.url);
  request.signal.throwIfAborted();
  if (!reply) throw new TypeError('Failed to fetch');
  const {status, statusText, headers, body, url} = reply;
  const received = response => Object.defineProperties(response, {
    url: {value: url},
    type: {value: url.startsWith(origin + '/') ? 'basic' : 'cors'},
    clone: {value: () => received(Response.prototype.clone.call(response))},
  });
  return received(new Response(body ? fromBase64(body) : null, {status, statusText, headers}));
}

const RECORDED_XHR_PARTS = ['status', 'statusText', 'responseURL', 'getResponseHeader', 'getAllResponseHeaders'];

// A data: URL is loaded within the renderer, and gives the page its usual events.
async function sendRecorded(xhr, opened) {
  const reply = await awaitRecorded(opened.method, new URL(opened.url, document.baseURI).href);
  if (xhrUrls.get(xhr) !== opened) return;
  const headers = new Headers(reply?.headers);
  real.openXhr.call(xhr, 'GET', reply ? `data:${headers.get('content-type') ?? ''};base64,${reply.body}` : 'about:invalid');
  const values = reply ? [reply.status, reply.statusText, reply.url, name => headers.get(name),
    () => Array.from(headers, ([name, value]) => `${name}: ${value}\r\n`).join('')] : [];
  values.forEach((value, n) => Object.defineProperty(xhr, RECORDED_XHR_PARTS[n], {value, configurable: true}));
  real.sendXhr.call(xhr);
}

// Whether each of the moves went as it did the first time.
async function replayInPage(moves) {
  skipFramesOfReplay();
  try {
    for (const {action, seed, replies} of moves) {
      playback = {replies, waiting: [], take: action.take, diverged: false};
      const {refusal} = await api.prepare({...action, replayed: true}, seed);
      if (refusal) return false;
      await runUntilSteady();
      if (journey.leaving || playback.diverged || replies.length) return false;
      endTurn();
      if (outcomeOfTurn(action.take.withDom) !== action.take.outcome) return false;
    }
    return true;
  } finally {
    playback = null;
  }
}
