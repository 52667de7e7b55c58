export const KINDS = [["", "Any kind"], ["tool", "Tools"], ["toy", "Toys"]];
export const DEBOUNCE = 300;

export async function api(path, { body, token } = {}) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: token }) };
  const reply = await fetch(`/api/${path}`, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  return reply.json();
}

export function whenSeen(element, callback) {
  const observer = new IntersectionObserver(([entry]) => entry.isIntersecting && callback());
  observer.observe(element);
  return () => observer.disconnect();
}
