// The block function of ChaCha20 (RFC 8439). The browser's own ciphers cannot be called synchronously.

const CONSTANTS = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];
const DOUBLE_ROUNDS = 10;

const rotated = (word, bits) => word << bits | word >>> (32 - bits);

function quarterRound(x, a, b, c, d) {
  x[d] = rotated(x[d] ^ (x[a] += x[b]), 16);
  x[b] = rotated(x[b] ^ (x[c] += x[d]), 12);
  x[d] = rotated(x[d] ^ (x[a] += x[b]), 8);
  x[b] = rotated(x[b] ^ (x[c] += x[d]), 7);
}

/**
 * Sixteen words of the key stream.
 * @param {Int32Array} key Eight words.
 * @param {number[]} position The counter and the nonce: up to four words.
 */
export function chachaBlock(key, position) {
  const input = new Int32Array(16);
  input.set(CONSTANTS);
  input.set(key, 4);
  input.set(position, 12);
  const x = input.slice();
  for (let round = 0; round < DOUBLE_ROUNDS; round++) {
    quarterRound(x, 0, 4, 8, 12);
    quarterRound(x, 1, 5, 9, 13);
    quarterRound(x, 2, 6, 10, 14);
    quarterRound(x, 3, 7, 11, 15);
    quarterRound(x, 0, 5, 10, 15);
    quarterRound(x, 1, 6, 11, 12);
    quarterRound(x, 2, 7, 8, 13);
    quarterRound(x, 3, 4, 9, 14);
  }
  for (let i = 0; i < 16; i++) x[i] += input[i];
  return x;
}
