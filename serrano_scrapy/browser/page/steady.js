// Runs the page until it is steady: no open work, and no timer left that is due within the horizon.

const THINKING_MS = 1000;  // between a person's events; pages throttle those that come faster
const GRACE_MS = 1000;  // for endless work to react to the page's last activity
const COARSE_AFTER_MS = 1000;
const COARSE_FRAME_MS = 200;
const MAX_FRAMES_IN_A_ROW = 30;
const MAX_MESSAGES_MS = 3000;

// A turn is one load or event, with all that it sets off.
const turn = {active: true, began: 0, horizon: HORIZON_MS, activeAt: 0, ticked: new Set(), frameCost: 0};
let mutations = null;
let mutated = true;  // since layout was last looked at
let version = Math.floor(performance.timeOrigin) * 1000;  // grows with each change of the DOM

const channel = new MessageChannel();
const nextTask = () => new real.Promise(resolve => {
  channel.port1.onmessage = resolve;
  real.post.call(channel.port2, 0);
});
// document.open() starts a load that may never end, so the first one counts.
let loaded = false;
const hasLoaded = () => loaded ||= document.readyState === 'complete';
const woken = () => new real.Promise(resolve => wake = resolve);
const noteMutation = () => { mutated = true; version++; };

// The seed keeps siblings, which start from one state, from drawing the same random numbers.
function beginTurn(seed) {
  clock.elapsed = Math.ceil(clock.elapsed / 100) * 100 + THINKING_MS;
  reseed(seed);
  resumeTurn(HORIZON_MS);
}

function resumeTurn(horizon) {
  Object.assign(turn, {active: true, began: clock.elapsed, activeAt: clock.elapsed, horizon, frameCost: 0});
  Object.assign(turn, {loaded: false, loadsNothing: false, usedLayout: false, lostRequest: false, hadInput: false, press: null});
  turn.ticked.clear();
  clock.frameMs = FRAME_MS;
  work.asked.clear();
  work.heartbeats.clear();
  forgetDrift();
}

// Real time has passed: parked and late timers get their share of it.
function letTimePass(ms) {
  resumeTurn(ms);
  clock.waited += ms;
  for (const timer of timers.values()) {
    timer.parked = false;
    if (timer.dueWaited <= clock.waited) timer.due = Math.min(timer.due, clock.elapsed);
  }
  work.heldPolls.splice(0).forEach(send => send());
}

// The first timer due, unless only endless work is left and it has had its chance.
function nextTimer() {
  const limit = turn.began + turn.horizon;
  let first = null, needed = turn.horizon < HORIZON_MS;
  for (const timer of timers.values()) {
    if (work.heartbeats.size && work.heartbeats.has(sourceOf(timer) + timer.delay)) timer.parked = true;
    if (timer.parked || timer.due > limit + 1) continue;
    if (!first || timer.due < first.due) first = timer;
    needed ||= !timer.chain.endless || !turn.ticked.has(timer.chain) || timer.due <= turn.activeAt + GRACE_MS;
  }
  return needed ? first : null;
}

async function tick(timer) {
  const {chain} = timer, before = version;
  const recurring = chain.ticks > 0 || timer.kind === 'interval';
  const late = recurring && timer.due - turn.began >= turn.horizon / 3 && turn.horizon === HORIZON_MS;
  if (late) beforeRecurringTick(); else if (drift.baseline) { sampleDrift(); drift.baseline = null; }
  turn.ticked.add(chain);
  tickTargets.clear();
  const began = real.now();
  runTimer(timer);
  if (timer.kind === 'frame') turn.frameCost += real.now() - began;
  await nextTask();
  runningTimer = null;
  if (late && version !== before) afterRecurringTick(chain);
  if (!chain.endless || ![...tickTargets].every(isVolatile)) turn.activeAt = clock.elapsed;
  // A heavy animation would use up the page's time at sixty frames a second.
  if (turn.frameCost > COARSE_AFTER_MS) clock.frameMs = COARSE_FRAME_MS;
}

const tickTargets = new Set();

function isVolatile(node) {
  const element = node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement;
  for (let at = element; at; at = at.parentElement) if (volatileElements.get(at)) return true;
  return volatileElements.has(element);
}

function watchMutations(root) {
  mutations ??= new real.MutationObserver(records => {
    noteMutation();
    work.frameWanted ||= records.some(closesDialog);
    if (runningTimer?.chain.endless) records.forEach(record => tickTargets.add(record.target));
  });
  mutations.observe(root, {subtree: true, childList: true, attributes: true, characterData: true});
}

const shadowRoots = new Set();
wrap(Element.prototype, 'attachShadow', (attach, self, args) => {
  const root = attach.apply(self, args);
  shadowRoots.add(root);
  watchMutations(root);
  return root;
});

function endTurn() {
  clock.elapsed = Math.max(clock.elapsed, turn.horizon < HORIZON_MS ? turn.began + turn.horizon : 0);
  if (turn.horizon === HORIZON_MS) {
    for (const timer of timers.values()) {
      if (timer.due < Infinity && timer.chain.ticks >= (timer.kind === 'interval' ? 1 : 2)) timer.chain.endless = true;
    }
    keepDrift();
    resolveVolatile();
  }
}

// Resolves to whether anything happened.
async function runUntilSteady() {
  const versionAtStart = version;
  let busy = false, looked = false, frames = 0, messagesUntil = real.now() + MAX_MESSAGES_MS;
  while (!journey.leaving && !journey.retired) {
    work.stirred = false;
    await nextTask();
    const timer = nextTimer();
    if (journey.leaving) break;
    if (work.stirred && real.now() < messagesUntil) {
      looked = false;
    } else if (timer?.due <= clock.elapsed) {
      looked &&= timer.chain.ticks > 1;
      await tick(timer);
    } else if (work.open || !hasLoaded()) {
      if (!answerRecorded()) await woken();
      [looked, frames, messagesUntil] = [false, 0, real.now() + MAX_MESSAGES_MS];
      turn.activeAt = clock.elapsed;
    } else if (!looked) {
      // Loads and layout are looked at after new work and at the end, not at each tick of a recurring timer.
      const loading = !turn.loadsNothing && await awaitLoads();
      turn.loaded ||= loading;
      if (loading || announceImages()) continue;
      looked = !(needsFrame() && frames++ < MAX_FRAMES_IN_A_ROW);
      work.frameWanted = false;
      if (!looked) await nextFrame();
      turn.lookedAt = lastTimerRun;
      continue;
    } else if (timer) {
      looked = timer.chain.ticks > 1;
      await tick(timer);
    } else if (turn.lookedAt !== lastTimerRun) {
      looked = false;
      continue;
    } else {
      break;
    }
    busy = true;
  }
  return busy || version !== versionAtStart;
}
