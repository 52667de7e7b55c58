// The browser's functions that give a promise, by how long they are waited for. tests/browser/test_async_apis.py
// compares this with the browser's own list. A name with a dot before it is an attribute.

/** They compute or store, and always end. */
export const SURE = {
  Blob: 'arrayBuffer bytes text',
  Cache: 'add addAll delete keys match matchAll put',
  CacheStorage: 'delete has keys match open',
  CookieStore: 'delete get getAll set',
  CSSStyleSheet: 'replace',
  FileSystemDirectoryHandle: 'getDirectoryHandle getFileHandle removeEntry resolve',
  FileSystemFileHandle: 'createWritable getFile move',
  FileSystemHandle: 'isSameEntry queryPermission remove requestPermission',
  FileSystemWritableFileStream: 'close seek truncate write',
  IDBFactory: 'databases',
  OffscreenCanvas: 'convertToBlob',
  StorageBucket: 'estimate expires getDirectory persist persisted setExpires',
  StorageBucketManager: 'delete keys open',
  StorageManager: 'estimate getDirectory persisted',
  SubtleCrypto: `decapsulateBits decapsulateKey decrypt deriveBits deriveKey digest encapsulateBits encapsulateKey encrypt
    exportKey generateKey getPublicKey importKey sign unwrapKey verify wrapKey`,
  'static WebAssembly': 'compile compileStreaming instantiate instantiateStreaming',
  'static window': 'createImageBitmap',
};

/** They should end, but depend on the machine's services or on what the page gives them. */
export const LIKELY = {
  AudioDecoder: 'flush',
  AudioEncoder: 'flush',
  BaseAudioContext: 'decodeAudioData',
  Clipboard: 'read readText write writeText',
  ClipboardItem: 'getType',
  CredentialsContainer: 'preventSilentAccess store',
  Document: 'browsingTopics exitFullscreen hasPrivateToken hasRedemptionRecord hasStorageAccess hasUnpartitionedCookieAccess',
  Element: 'requestFullscreen',
  FontFace: 'load',
  FontFaceSet: '.ready load',
  GPU: 'requestAdapter',
  GPUAdapter: 'requestDevice',
  GPUBuffer: 'mapAsync',
  GPUDevice: 'createComputePipelineAsync createRenderPipelineAsync popErrorScope',
  GPUQueue: 'onSubmittedWorkDone',
  GPUShaderModule: 'getCompilationInfo',
  HID: 'getDevices',
  ImageDecoder: 'decode',
  Keyboard: 'getLayoutMap lock',
  LockManager: 'query',
  MediaCapabilities: 'decodingInfo encodingInfo',
  MediaDevices: 'enumerateDevices',
  MediaKeySystemAccess: 'createMediaKeys',
  Navigator: 'clearAppBadge getBattery getInstalledRelatedApps requestMediaKeySystemAccess setAppBadge',
  NavigatorLogin: 'setStatus',
  NavigatorManagedData: 'getManagedConfiguration',
  NavigatorUAData: 'getHighEntropyValues',
  OfflineAudioContext: 'startRendering',
  PaymentRequest: 'canMakePayment hasEnrolledInstrument',
  Permissions: 'query',
  RTCPeerConnection: 'createAnswer createOffer getStats setLocalDescription setRemoteDescription',
  Serial: 'getPorts',
  USB: 'getDevices',
  VideoDecoder: 'flush',
  VideoEncoder: 'flush',
  WakeLock: 'request',
  WakeLockSentinel: 'release',
  Worklet: 'addModule',
  XRSystem: 'isSessionSupported',
  'static AudioDecoder': 'isConfigSupported',
  'static AudioEncoder': 'isConfigSupported',
  'static ImageDecoder': 'isTypeSupported',
  'static PublicKeyCredential': 'getClientCapabilities isConditionalMediationAvailable isUserVerifyingPlatformAuthenticatorAvailable',
  'static RTCPeerConnection': 'generateCertificate',
  'static VideoDecoder': 'isConfigSupported',
  'static VideoEncoder': 'isConfigSupported',
};

/** They are refused at once, or wait for a person or a sound that will not come. */
export const DOUBTFUL = {
  AudioContext: 'close resume suspend',
  CredentialsContainer: 'create get',
  Document: 'requestStorageAccess',
  FontFace: '.loaded',
  HTMLMediaElement: 'play',
  MediaDevices: 'getDisplayMedia getUserMedia',
  Navigator: 'requestMIDIAccess',
  Request: 'arrayBuffer blob bytes formData json text',
  StorageManager: 'persist',
  'static Notification': 'requestPermission',
};

const FILES = 'FileSystemDirectoryHandle FileSystemFileHandle FileSystemHandle FileSystemWritableFileStream';

/**
 * The browser builds an interface when it is first named, and every document would pay for that.
 * So these are left alone until the page reads the attribute that leads to them.
 */
export const GATES = {
  'Crypto subtle': 'SubtleCrypto',
  'Document fonts': 'FontFaceSet',
  'Navigator clipboard': 'Clipboard ClipboardItem',
  'Navigator credentials': 'CredentialsContainer',
  'Navigator geolocation': 'Geolocation',
  'Navigator gpu': 'GPU GPUAdapter GPUBuffer GPUDevice GPUQueue GPUShaderModule',
  'Navigator hid': 'HID',
  'Navigator keyboard': 'Keyboard',
  'Navigator locks': 'LockManager',
  'Navigator login': 'NavigatorLogin',
  'Navigator managed': 'NavigatorManagedData',
  'Navigator mediaCapabilities': 'MediaCapabilities',
  'Navigator mediaDevices': 'MediaDevices',
  'Navigator permissions': 'Permissions',
  'Navigator serial': 'Serial',
  'Navigator storage': `StorageManager ${FILES}`,
  'Navigator storageBuckets': `StorageBucketManager StorageBucket CacheStorage Cache ${FILES}`,
  'Navigator usb': 'USB',
  'Navigator userAgentData': 'NavigatorUAData',
  'Navigator wakeLock': 'WakeLock WakeLockSentinel',
  'Navigator xr': 'XRSystem',
  'window caches': 'CacheStorage Cache',
  'window cookieStore': 'CookieStore',
};
