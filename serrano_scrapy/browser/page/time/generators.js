// Streams of random 32-bit numbers. Each takes in seeds, and tells in `state` how far it has come.

import {hashText} from '../core/text.js';
import {chachaBlock} from './chacha.js';

// The nonces that keep a key's three uses apart.
const DRAWING = 0;
const SEEDING = 1;
const BEQUEATHING = 2;

export class CipherStream {
  state = 0;
  #key = new Int32Array(8);
  #seeds = [];  // taken in only when a number is drawn, which most pages never do
  #blocks = 0;
  #block = null;
  #used = 16;
  #heirs = 0;

  seed(text) {
    this.#seeds.push(text);
    this.#blocks = this.#heirs = 0;
    this.#used = 16;
  }

  next() {
    if (this.#used === 16) {
      this.#block = chachaBlock(this.#seededKey(), [this.#blocks++, DRAWING]);
      this.#used = 0;
    }
    this.state++;
    return this.#block[this.#used++] >>> 0;
  }

  // A seed for another stream, which says nothing of this one.
  bequeath() {
    return chachaBlock(this.#seededKey(), [this.#heirs++, BEQUEATHING]).join();
  }

  #seededKey() {
    for (const text of this.#seeds.splice(0)) {
      for (let from = 0; from <= text.length; from += 32) {
        for (let i = 0; i < 32; i++) this.#key[i >> 2] ^= text.charCodeAt(from + i) << 8 * (i % 4);
        this.#key = chachaBlock(this.#key, [text.length, SEEDING]).slice(0, 8);
      }
    }
    return this.#key;
  }
}

// For the documents that release 0.2 stored with a seed of 32 bits: their replays must draw what was drawn then.
export class SplitMixStream {
  state = 0;

  seed(text) {
    this.state = hashText(this.state, text);
  }

  next() {
    let z = this.state = (this.state + 0x9e3779b9) | 0;
    z = Math.imul(z ^ (z >>> 16), 0x21f0aaad);
    z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
    return (z ^ (z >>> 15)) >>> 0;
  }

  bequeath() {
    return String(this.state);
  }
}
