// No service worker is installed: it would answer requests behind the recording's back, and outlive the branch.
// The page is told of one that starts at once and does nothing, so that it goes on.

import {journey} from '../core/journey.js';
import {real} from '../core/real.js';
import {wrapAccessor} from '../core/wrap.js';
import {addTimer} from '../time/timers.js';

function announce(target, type) {
  const event = new Event(type);
  target.dispatchEvent(event);
  if (!(target instanceof ServiceWorkerContainer)) target['on' + type]?.(event);
}

function idleRegistration(script, scope) {
  const scriptURL = new URL(script, document.baseURI).href, nothing = async () => {};
  const worker = Object.assign(new EventTarget(), {scriptURL, state: 'activated', postMessage() {}});
  const registration = Object.assign(new EventTarget(), {
    scope: (scope ? new URL(scope, document.baseURI) : new URL('./', scriptURL)).href,
    installing: null,
    waiting: null,
    active: worker,
    update: async () => registration,
    unregister: async () => true,
    showNotification: nothing,
    getNotifications: async () => [],
    navigationPreload: {enable: nothing, disable: nothing},
    sync: {register: nothing, getTags: async () => []},
    pushManager: {
      getSubscription: async () => null,
      permissionState: async () => 'denied',
      subscribe: () => real.Promise.reject(new DOMException('Permission denied', 'NotAllowedError')),
    },
  });
  return registration;
}

// It never is "installed", which pages take for the news of an update.
function activate(container, registration) {
  registration.installing = registration.active;
  announce(registration, 'updatefound');
  registration.installing = null;
  announce(registration.active, 'statechange');
  // Many pages reload at this event, to be served by the worker. That would change nothing here.
  journey.stays = true;
  announce(container, 'controllerchange');
  journey.stays = false;
}

function imitateContainer(container) {
  let registration = null;
  async function register(script, options) {
    if (registration) return registration;
    registration = idleRegistration(script, options?.scope);
    addTimer('timeout', () => activate(container, registration), 0);
    return registration;
  }
  Object.assign(container, {
    register,
    getRegistration: async () => registration ?? undefined,
    getRegistrations: async () => registration ? [registration] : [],
  });
  Object.defineProperties(container, {
    controller: {get: () => registration?.active ?? null},
    // An earlier page of the site may have registered it.
    ready: {get: async () => {
      await null;
      return registration ?? idleRegistration('/');
    }},
  });
}

let isImitated = false;
wrapAccessor(Navigator.prototype, 'serviceWorker', 'get', navigator => {
  if (isImitated) return;
  isImitated = true;
  imitateContainer(navigator.serviceWorker);
});
