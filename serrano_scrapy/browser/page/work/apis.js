// The browser's asynchronous functions, other than requests and channels, count as open work.

import {listen} from '../core/real.js';
import {begin, hold} from '../core/work.js';
import {wrap} from '../core/wrap.js';
import {LOCK_PATIENCE_MS} from '../limits.js';

const holdCalls = (owner, names) => names.forEach(
  name => wrap(owner, name, (method, self, args) => hold(method.apply(self, args))));

holdCalls(Blob.prototype, ['text', 'arrayBuffer', 'bytes']);
holdCalls(window, ['createImageBitmap']);
holdCalls(window.WebAssembly, ['compile', 'instantiate', 'compileStreaming', 'instantiateStreaming']);
holdCalls(window.SubtleCrypto?.prototype, ['digest', 'encrypt', 'decrypt', 'sign', 'verify', 'importKey',
  'exportKey', 'generateKey', 'deriveKey', 'deriveBits']);
holdCalls(window.CacheStorage?.prototype, ['open', 'match', 'has', 'keys', 'delete']);
holdCalls(window.Cache?.prototype, ['match', 'matchAll', 'add', 'addAll', 'put', 'keys', 'delete']);
holdCalls(window.StorageManager?.prototype, ['getDirectory', 'estimate', 'persisted']);
holdCalls(window.FileSystemDirectoryHandle?.prototype, ['getFileHandle', 'getDirectoryHandle', 'removeEntry']);
holdCalls(window.FileSystemFileHandle?.prototype, ['getFile', 'createWritable']);
holdCalls(window.FileSystemWritableFileStream?.prototype, ['write']);
holdCalls(window.CookieStore?.prototype, ['get', 'getAll', 'set', 'delete']);
for (const name of ['keys', 'values', 'entries']) {
  wrap(window.FileSystemDirectoryHandle?.prototype, name, (list, self) => {
    const files = list.call(self);
    holdCalls(files, ['next']);
    return files;
  });
}
for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString']) {
  wrap(FileReader.prototype, name, (read, self, args) => {
    read.apply(self, args);
    listen(self, 'loadend', begin(), {once: true});
  });
}
wrap(window.LockManager?.prototype, 'request', (request, self, args) => hold(request.apply(self, args), LOCK_PATIENCE_MS));
