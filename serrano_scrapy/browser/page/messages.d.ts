// Made from browser/messages.py, which explains each field, by `python -m tests.support.declarations`.

export interface Locator {
  tag: string;
  attributes: Record<string, string>;
  text: string;
  up: number;
  around: string;
  path: Array<number>;
  alike: boolean;
  serial?: string;
  position?: number;
}

export interface CodeInput {
  variables: Record<string, any>;
  reads: boolean;
}

export interface Upload {
  name: string;
  type: string;
  modified: number;
  body: string;
}

export interface Take {
  outcome: number;
  withDom: boolean;
  imitable: boolean;
  readsFocus: boolean;
  press: Press | null;
  layout: boolean;
}

export interface EventOrder {
  type: string;
  value: string | number | Array<string> | null;
  target: Locator | null;
  repeats: boolean;
  stepwise: boolean;
  file: Upload | null;
  code: CodeInput | null;
  seed: string;
  present: number | null;
  replayed: boolean;
  loadedNothing: boolean;
  take: Take | null;
  retried?: boolean;
  simulate?: boolean;
}

export interface SnapshotOrder {
  serial: string;
  layout: boolean;
  known: number | null;
  lazily: boolean;
}

export interface SettleOrder {
  origins: Array<string>;
  stay: boolean;
  snapshot: SnapshotOrder | null;
  take: boolean;
  framed: boolean;
  now: number | null;
}

export interface RecordedReply {
  key: string;
  url: string;
  status: number;
  statusText: string;
  headers: Array<[string, string]>;
  body: string;
}

export interface RecordedMove {
  event: EventOrder;
  replies: Array<RecordedReply>;
}

export interface Readied {
  point?: Array<number>;
  clicks?: number;
  move?: boolean;
  away?: boolean;
  wheel?: Array<number>;
  drag?: Array<number>;
  text?: string;
  key?: string;
  scrolled?: boolean;
  gone?: boolean;
  refusal?: string;
}

export interface CodeOutcome {
  pending?: boolean;
  json?: string | null;
  error?: string;
}

export interface SnapshotNews {
  dump: any;
  volatile: Array<number>;
  rotating: Array<number>;
}

export interface NextRound {
  target: Locator | null;
}

export interface RepeatNews {
  grew: boolean;
  textChanged: boolean;
  again: NextRound | null;
}

export interface StorageNews {
  origin: string;
  now: Record<string, any>;
  born?: Record<string, any>;
}

export interface DownloadNews {
  url: string;
  name: string;
  type?: string;
  body?: string;
}

export interface News {
  missed?: boolean;
  busy?: boolean;
  leaving?: boolean;
  closed?: boolean;
  elsewhere?: boolean;
  windows?: number;
  refused?: string | null;
  download?: DownloadNews | null;
  next?: number;
  paused?: boolean;
  channels?: Array<string>;
  usedChannel?: boolean;
  rejected?: boolean;
  farAhead?: boolean;
  url?: string;
  version?: number;
  workers?: boolean;
  loaded?: boolean;
  storage?: StorageNews | null;
  repeat?: RepeatNews | null;
  snapshot?: SnapshotNews;
  take?: Take | null;
  same?: boolean;
}

export interface Remark {
  errorReply?: string | null;
  origin?: string;
  left?: Record<string, any>;
  packing?: boolean;
}

export interface Press {
  path: Array<number>;
  place: Record<string, number>;
}
