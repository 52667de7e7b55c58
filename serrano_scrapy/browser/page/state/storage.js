// Reads and writes the origin's localStorage, sessionStorage and IndexedDB, for checkpoints.
// A page that uses none of them costs nothing.

import {journey} from '../core/journey.js';
import {CAN_RUN, listen, real} from '../core/real.js';
import {tell} from '../core/tell.js';
import {begin} from '../core/work.js';
import {wrap, wrapAccessor} from '../core/wrap.js';
import {BLOCKED_PATIENCE_MS} from '../limits.js';
import {pack, unpack} from './packing.js';

const realStorage = Object.fromEntries(['localStorage', 'sessionStorage', 'caches'].map(
  name => [name, Object.getOwnPropertyDescriptor(window, name)?.get.bind(window)]));
const {open: realOpen, deleteDatabase: realDelete} = IDBFactory.prototype;
const realTransaction = IDBDatabase.prototype.transaction;
export const stored = {used: false, born: null, bornDatabases: new Map(), databases: null, connections: [], told: ''};

export function readWebStorage() {
  const entries = storage => Array.from({length: storage.length}, (_, i) => storage.key(i)).sort()
    .map(key => [key, storage.getItem(key)]);
  try {
    return {local: entries(realStorage.localStorage()), session: entries(realStorage.sessionStorage())};
  } catch {
    return {local: [], session: []};  // a sandboxed frame has none
  }
}

// What the document found, before its first write, is what a replay must start from.
function useStorage() {
  if (journey.retired) throw new DOMException('The document is gone.', 'SecurityError');
  if (stored.used) return;
  stored.used = true;
  stored.born = readWebStorage();
  tell({origin});
}
for (const name of ['localStorage', 'sessionStorage', 'caches']) wrapAccessor(window, name, 'get', useStorage);
const realFiles = window.StorageManager?.prototype.getDirectory;
wrap(window.StorageManager?.prototype, 'getDirectory', (open, self) => (useStorage(), open.call(self)));

const finished = request => new real.Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = () => reject(request.error);
});

// Null if there is no such database. Opens of one database queue up, so this sees it as it is when called.
function readDatabase(name) {
  const request = realOpen.call(indexedDB, name);
  request.onupgradeneeded = () => request.transaction.abort();
  return finished(request).then(async database => {
    const names = [...database.objectStoreNames];
    const transaction = names.length && realTransaction.call(database, names);
    const stores = names.map(storeName => {
      const store = transaction.objectStore(storeName);
      const indexes = Array.from(store.indexNames, indexName => store.index(indexName))
        .map(({name, keyPath, unique, multiEntry}) => ({name, keyPath, unique, multiEntry}));
      const {keyPath, autoIncrement} = store;
      return real.Promise.all([finished(store.getAllKeys()), finished(store.getAll())])
        .then(async rows => ({name: storeName, keyPath, autoIncrement, indexes, rows: await pack(rows)}));
    });
    database.close();
    return {name, version: database.version, stores: await real.Promise.all(stores)};
  }, () => null);
}

async function writeDatabase({name, version, stores}) {
  const request = realOpen.call(indexedDB, name, version);
  request.onupgradeneeded = () => {
    for (const {name, keyPath, autoIncrement, indexes, rows} of stores) {
      const store = request.result.createObjectStore(name, {keyPath, autoIncrement});
      indexes.forEach(index => store.createIndex(index.name, index.keyPath, index));
      const [keys, values] = unpack(rows);
      values.forEach((value, i) => store.put(value, keyPath === null ? keys[i] : undefined));
    }
  };
  (await finished(request)).close();
}

for (const method of ['open', 'deleteDatabase']) {
  wrap(IDBFactory.prototype, method, (call, self, args) => {
    const name = String(args[0]);
    useStorage();
    if (!stored.bornDatabases.has(name)) stored.bornDatabases.set(name, readDatabase(name));
    const request = call.apply(self, args), end = begin();
    stored.databases = null;
    listen(request, 'success', () => request.result && stored.connections.push(request.result));
    for (const type of ['success', 'error']) listen(request, type, end);
    listen(request, 'blocked', () => real.setTimeout(end, BLOCKED_PATIENCE_MS));
    return request;
  });
}
wrap(IDBDatabase.prototype, 'transaction', (call, self, args) => {
  const transaction = call.apply(self, args), end = begin();
  if (transaction.mode !== 'readonly') stored.databases = null;
  for (const type of ['complete', 'abort']) listen(transaction, type, end);
  return transaction;
});

async function readDatabases() {
  /** @type {IDBDatabaseInfo[]} */
  const listed = await indexedDB.databases().catch(() => []);
  return (await real.Promise.all(listed.map(({name}) => readDatabase(name)))).filter(Boolean);
}

async function readStorage() {
  const databases = await (stored.databases ??= readDatabases());
  return {...readWebStorage(), databases};
}

export async function storageAsLeft() {
  if (!stored.used) return null;
  const left = await readStorage();
  stored.told &&= JSON.stringify(left);  // the document may stay after all
  return left;
}

// The origin's storage now and, the first time, as the document found it. Nothing if it is as last told.
async function storageNews() {
  const now = await readStorage();
  const text = JSON.stringify(now), first = !stored.told;
  if (text === stored.told) return undefined;
  stored.told = text;
  if (!first) return {origin, now};
  const databases = [...now.databases.filter(({name}) => !stored.bornDatabases.has(name)),
    ...await real.Promise.all(stored.bornDatabases.values())].filter(Boolean);
  return {origin, now, born: {...now, ...stored.born, databases}};
}

export async function writeStorage({local = [], session = [], databases = []}) {
  for (const [storage, entries] of [[realStorage.localStorage(), local], [realStorage.sessionStorage(), session]]) {
    storage.clear();
    entries.forEach(([key, value]) => storage.setItem(key, value));
  }
  stored.connections.forEach(connection => connection.close());
  for (const {name} of await indexedDB.databases()) await finished(realDelete.call(indexedDB, name));
  for (const database of databases) await writeDatabase(database);
  // These two are not carried from page to page, but no branch may see another's.
  const kept = realStorage.caches?.();
  for (const name of await kept?.keys() ?? []) await kept.delete(name);
  const files = await realFiles?.call(navigator.storage).catch(() => null);
  for await (const name of files?.keys() ?? []) await files.removeEntry(name, {recursive: true});
}

export const storageNewsIfUsed = origins => CAN_RUN && (stored.used || origins.includes(origin)) ? storageNews() : undefined;
