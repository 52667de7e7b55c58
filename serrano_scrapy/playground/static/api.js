// Calls to the playground's server. The page's own address holds the token, so all are relative.

export class Refusal extends Error {
  status = 0;
}

async function post(name, body, signal) {
  const response = await fetch(name, {method: 'POST', body: JSON.stringify(body), signal}).catch(error => {
    throw signal?.aborted ? error : new Refusal('The playground has ended. Start it again to go on with your draft.');
  });
  if (response.ok) return response;
  const {refusal} = await response.json().catch(() => ({refusal: 'Something went wrong; the terminal says what.'}));
  throw Object.assign(new Refusal(refusal), {status: response.status});
}

export const call = async (name, body = {}) => (await post(name, body)).json();

export async function* stream(name, body, signal) {
  const reader = (await post(name, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let piece; !(piece = await reader.read()).done;) {
    const lines = (rest + piece.value).split('\n');
    rest = lines.pop();
    yield* lines.map(line => JSON.parse(line));
  }
}
