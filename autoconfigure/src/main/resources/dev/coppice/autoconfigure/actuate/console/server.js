// Talks to the endpoints. Every address is relative to the page, so a context path or a proxy's prefix is kept.

const ENDPOINT = location.origin + location.pathname.replace(/\/console\/*$/, "");
const READ_MILLIS = 4000;
const WRITE_MILLIS = 30000;

/** The service has answered, and has not done what was asked. */
class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A change has been sent, and nobody knows what came of it. */
class NoAnswer extends Error {}

/**
 * Set once the browser has answered any challenge of HTTP Basic. From then on, Spring Security is asked to send a bare
 * 401, since a challenge would make the browser prompt for a password each second.
 */
let hasSignedIn = false;

function request(url, { headers, millis = READ_MILLIS, ...options } = {}) {
  return fetch(url, { ...options, redirect: "manual", signal: AbortSignal.timeout(millis), headers: {
    Accept: "application/json", ...hasSignedIn && { "X-Requested-With": "XMLHttpRequest" }, ...headers } });
}

async function answerOf(response) {
  if (response.ok) {
    return response.json();
  }
  if (response.status === 401 || response.type === "opaqueredirect") {
    throw new Refusal(401, "your session has ended");
  }
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, `HTTP ${response.status}${problem.error ? `: ${problem.error}` : ""}`);
}

const read = path => request(ENDPOINT + path).then(answerOf);

/** Makes a change beneath `base`, with the CSRF token that reading `base` hands out. */
async function write(base, method, path, values) {
  const first = await request(base, { millis: WRITE_MILLIS });
  await answerOf(first);
  const header = first.headers.get("X-Csrf-Header");
  const send = token => request(`${base}/${path.split("/").map(encodeURIComponent).join("/")}`, {
    method,
    millis: WRITE_MILLIS,
    headers: { "Content-Type": "application/json", ...header && { [header]: token } },
    body: values && JSON.stringify(values),
  });
  try {
    const response = await send(first.headers.get("X-Csrf-Value"));
    // Spring Security's set-up for single-page applications takes only its cookie's value.
    const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
    return await answerOf(response.status === 403 && header && cookie ? await send(cookie) : response);
  } catch (failure) {
    throw failure.status < 500 ? failure : new NoAnswer(failure.message); // A 5xx may be a proxy's that gave up.
  }
}
