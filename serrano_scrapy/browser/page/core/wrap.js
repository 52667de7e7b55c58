// Puts this script between the page and the browser's functions.

// Replaces a method, and keeps its name and native look.
export function wrap(owner, name, call) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], {apply: call});
}

/** @param {string} name */
export function wrapConstructor(name, made) {
  if (!window[name]) return;
  window[name] = new Proxy(window[name], {
    construct(target, args, newTarget) {
      const instance = Reflect.construct(target, args, newTarget);
      made(instance, args);
      return instance;
    },
  });
}

export function wrapAccessor(owner, name, kind, used) {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  const access = descriptor[kind];
  descriptor[kind] = function (value) {
    used(this);
    return access.call(this, value);
  };
  Object.defineProperty(owner, name, descriptor);
}
