// Talks to the endpoints. Every address is relative to the page, so a context path or a proxy's prefix is kept.

const ENDPOINT = location.origin + location.pathname.replace(/\/console\/*$/, "");
const TIMEOUT_MILLIS = 4000;

function request(url, { headers, ...options } = {}) {
  return fetch(url, { ...options, headers: { Accept: "application/json", ...headers }, redirect: "manual",
                      signal: AbortSignal.timeout(TIMEOUT_MILLIS) });
}

async function answerOf(response) {
  if (response.ok) {
    return response.json();
  }
  if (response.status === 401 || response.type === "opaqueredirect") {
    throw new Error("not signed in; reload the page");
  }
  const problem = await response.json().catch(() => ({}));
  throw new Error(`HTTP ${response.status}${problem.error ? `: ${problem.error}` : ""}`);
}

const read = path => request(ENDPOINT + path).then(answerOf);

/** Makes a change beneath `base`, with the CSRF token that reading `base` hands out. */
async function write(base, method, path, values) {
  const { headers } = await request(base);
  const header = headers.get("X-Csrf-Header");
  const send = token => request(`${base}/${path.split("/").map(encodeURIComponent).join("/")}`, {
    method,
    headers: { "Content-Type": "application/json", ...header && { [header]: token } },
    body: values && JSON.stringify(values),
  });
  const response = await send(headers.get("X-Csrf-Value"));
  // Spring Security's set-up for single-page applications takes only its cookie's value.
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
  return answerOf(response.status === 403 && header && cookie ? await send(cookie) : response);
}
