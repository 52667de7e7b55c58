// Every limit that decides when a page is steady. The horizon, which users set, is in settings.d.ts.

// The page's clock, in its own milliseconds.

/** Between a person's events. Pages throttle those that come faster. */
export const THINKING_MS = 1000;
/** Within an event: between the screens that scrolling passes, or the stages of a drag. */
export const PAUSE_MS = 500;
/** An event starts on a multiple of this, so that a replay that reads the clock less often starts it at the same time. */
export const EVENT_GRID_MS = 100;
/** Once the page's date is this far ahead of the present, long timers move it less. */
export const FAR_AHEAD_MS = 20_000;
/** By this at most. Code that measures the time sets its timer again, and still gets its due. */
export const MAX_LEAP_MS = 1000;
/** Beyond this, events wait for the present to catch up. Servers refuse signed requests from five minutes on. */
export const MAX_AHEAD_MS = 120_000;
/** The real time that one event waits for that. */
export const MAX_CATCH_UP_MS = 3000;
/** Among frames, a timer this short may run before its turn, since every turn costs calls into each frame. */
export const SHORT_TIMER_MS = 100;
/** By this share of the time that the move has taken so far. */
export const SHORT_TIMER_SLACK = 0.5;
/** Each reading takes a little time, so that a loop that watches the clock ends. */
export const READING_MS = 0.005;
/** One animation frame, at about sixty a second. */
export const FRAME_MS = 16;
/** HTML gives timers that are nested deeper than this a least delay, without which the clock would never move. */
export const MAX_FREE_NESTING = 4;
/** The longest idle period that browsers give. */
export const IDLE_MS = 50;
/** For endless work to react to the page's last activity. */
export const GRACE_MS = 1000;
/** A recurring timer that still runs after this share of the horizon is no longer taken for the event's own effect. */
export const LATE_SHARE = 1 / 3;
/** Real time that a move's animation frames may cost, before a heavy animation uses up the page's time-out. */
export const COARSE_AFTER_MS = 1000;
/** The length of a frame from then on. */
export const COARSE_FRAME_MS = 200;
/** So many ticks of a recurring timer that change nothing may run before the browser's other tasks get a turn. */
export const WAITS_PER_TASK = 32;
/** A timer that is slower than a clock may be a carousel's. */
export const SLOW_TIMER_MS = 1000;
/** A sample of what changes by itself may walk the whole document. */
export const MAX_DRIFT_SAMPLES = 12;
/** The gaps between samples grow by this, so that no period of the page's stays in step with them. */
export const DRIFT_GAP_MS = 130;

// Requests.

/** A shorter timer only puts work off, and is not taken for a poll however often it asks for one thing. */
export const MIN_POLL_MS = 50;
/** How often an event's request may be made again by a timer before that counts as a heartbeat. */
export const MAX_RETRIES = 4;
/** An answer that took this long, and is asked for again at once, is a long poll. */
export const LONG_POLL_MS = 2000;
/** A page that asks this often for one thing in one move would never stop. */
export const MAX_SAME_REQUEST = 25;
/** So much of a binary body tells one request from another. An upload is not copied whole for it. */
export const KEY_BYTES = 4096;
/** A number in a request that is this near the present is a cache buster: one day. */
export const CACHE_BUSTER_MS = 864e5;
/** An exception this soon after an error reply is put down to it. */
export const ERROR_REPLY_MS = 30;
/** For a body's first piece to pass through streams that cannot be watched. */
export const PIPE_MS = 30;
/** For a read of a stream that the page may feed through a transform, perhaps by its clock. */
export const READ_PATIENCE_MS = 250;

// Sockets, streams and workers, in real milliseconds. Nothing says whether they will answer.

/** For a socket or an event stream to open. */
export const CONNECT_PATIENCE_MS = 3000;
/** For its first message, or its answer to one. */
export const STREAM_PATIENCE_MS = 1000;
/** For a worker's, which may have to load and compute first. */
export const WORKER_PATIENCE_MS = 3000;
/** A channel that has left so many messages in a row unanswered is not waited for, until it speaks again. */
export const MAX_UNANSWERED = 2;
/** Messages that follow each other within this belong together. */
export const BURST_GAP_MS = 30;
/** The same for a server's answer to the page, whose parts it computes one by one. */
export const ANSWER_GAP_MS = 200;
/** An answer to an event that goes on for longer is a live feed, which has no end to wait for. */
export const MAX_ANSWER_MS = 10000;
/** The same for what a channel says when it opens. */
export const MAX_GREETING_MS = 1000;
/** What a timer sends after this many milliseconds of the page's clock is a sign of life, and no event's question. */
export const MIN_PING_MS = 1000;
/** While a page converses with its server, its recurring timers and time-outs run this far ahead at most: it would
 * take the server's silence in the skipped time for a broken connection. */
export const LIVE_HORIZON_MS = 2000;
/** And an event waits for the present if the date is further ahead than this. */
export const MAX_LIVE_AHEAD_MS = 500;
/** A shorter value in a query is no session's token. */
export const MIN_TOKEN_LENGTH = 8;
/** Documents or ports that keep messaging each other for longer are endless work. */
export const MAX_MESSAGES_MS = 3000;
/** But only after so many messages, since on a busy machine a few long tasks of rendering take as long. */
export const MIN_ENDLESS_MESSAGES = 300;

// The browser's own work, in real milliseconds.

/** For a tag's load event once its reply has come. A frame's may never fire. */
export const LOAD_PATIENCE_MS = 1000;
/** For a step through the history, which the page may cancel. */
export const HISTORY_PATIENCE_MS = 1000;
/** For a database that another connection blocks, perhaps for ever. */
export const BLOCKED_PATIENCE_MS = 1000;
/** For work that takes milliseconds, but might hang. Long, so that a busy machine changes no result. */
export const API_PATIENCE_MS = 5000;
/** For a call that is refused at once or else waits for a person, as a passkey prompt does. */
export const DOUBT_PATIENCE_MS = 250;
/** For a real animation frame. An <iframe> that is out of view gets none. */
export const DRAW_PATIENCE_MS = window === top ? 3000 : 250;
/** Observers that keep changing the layout for more frames are endless work. */
export const MAX_FRAMES_IN_A_ROW = 30;
