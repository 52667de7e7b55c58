// A channel is a socket, a stream, a long poll or a worker. Nothing says whether it will answer, or when it has done.

import {move} from '../core/move.js';
import {real} from '../core/real.js';
import {begin, work} from '../core/work.js';
import {ANSWER_GAP_MS, BURST_GAP_MS, MAX_ANSWER_MS, MAX_GREETING_MS, MAX_UNANSWERED, MIN_PING_MS} from '../limits.js';
import {timers, timing} from '../time/timers.js';
import {changes} from '../tree/mutations.js';

/** @type {Set<Channel>} */
const open = new Set();

// What the page has done since the crawler's last event, which a message may be the answer to.
const since = {isEvent: false, sent: false, wrote: false, read: false, answeredAt: -1};

export const forgetLastEvent = () => Object.assign(since, {isEvent: true, sent: false, wrote: false, read: false, answeredAt: -1});

const isPing = () => timing.running?.delay >= MIN_PING_MS;

const pageText = () => document.body?.textContent;

function markTimersFrom(id) {
  for (const timer of timers.values()) timer.watchesChannel ||= timer.id >= id;
}

export function noteOutgoing(method) {
  if (!isPing()) since[/^(GET|HEAD)$/i.test(method) ? 'read' : 'wrote'] = true;
}

export class Channel {
  #kind;
  #patience;
  #waiting = [];
  #unanswered = 0;
  #isChatty = false;  // it talks unasked
  #heardAt = -Infinity;
  #burstUntil = 0;
  #textWhenSent = null;

  constructor(kind, url, patience) {
    this.#kind = kind;
    this.#patience = patience;
    this.name = url ? `${kind} ${URL.parse(url, document.baseURI)}` : kind;
    work[kind === 'worker' ? 'workers' : 'streams'] = true;
    open.add(this);
  }

  expect() {
    if (this.#unanswered >= MAX_UNANSWERED) return;
    const isFirst = !this.#waiting.length;
    this.#waiting.push(begin(this.#patience, () => {
      this.#waiting.shift();
      this.#unanswered += Number(isFirst);
    }));
  }

  sent() {
    if (isPing() && this.#kind !== 'worker') return;
    if (this.#kind !== 'worker') {
      since.sent = work.converses = true;
      this.#textWhenSent = pageText();
      markTimersFrom(move.firstTimerId);
    }
    this.expect();
  }

  heard() {
    const isRemote = this.#kind !== 'worker', wasExpected = this.#waiting.length > 0;
    const isAnswer = isRemote && (since.sent || since.wrote || (since.read && !this.#isChatty));
    if (isRemote) real.setTimeout(markTimersFrom, 0, timing.lastId + 1);
    const now = real.now(), gap = isAnswer ? ANSWER_GAP_MS : BURST_GAP_MS;
    // A burst that outlasts its limit is a live feed, until it pauses.
    if (now - this.#heardAt > gap) {
      this.#isChatty ||= !isAnswer && !wasExpected;
      this.#burstUntil = now + (isAnswer && since.isEvent ? MAX_ANSWER_MS : MAX_GREETING_MS);
    }
    this.#heardAt = now;
    if (now < this.#burstUntil && (isAnswer || wasExpected || !this.#isChatty)) {
      // Messages that show nothing only acknowledge: the answer is still to come.
      begin(gap, () => { if (isAnswer && this.#heardAt === now && pageText() === this.#textWhenSent) this.expect(); });
    }
    if (isAnswer && since.isEvent && since.answeredAt < 0) since.answeredAt = changes.version;
    this.#unanswered = 0;
    // A worker answers each message. On a socket, some messages need no answer.
    this.#waiting.splice(0, isRemote ? Infinity : 1).forEach(end => end());
  }

  giveUp() {
    this.#waiting.splice(0).forEach(end => end());
  }

  close() {
    if (this.#kind === 'stream' || this.#kind === 'worker') open.delete(this);  // others are opened again
    this.giveUp();
  }
}

export const hasUsedChannel = () => since.answeredAt >= 0 && changes.version > since.answeredAt;

export const channelNews = () => ({
  channels: [...new Set(Array.from(open, channel => channel.name)), ...work.overdue ? ['pending work'] : []],
  usedChannel: hasUsedChannel(),
});
