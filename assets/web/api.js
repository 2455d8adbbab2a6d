// The token leaves the address bar at once. The tab keeps it, so that reloading works.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname);
}

/** Throws an Error whose `status` is the response's, or absent where there was no response. */
export async function call(path, method = "GET") {
  const headers = { authorization: `Bearer ${encodeURIComponent(sessionStorage.getItem("token") ?? "")}` };
  const response = await fetch(`api/${path}`, { method, headers });
  if (response.ok) return response;
  const { error = response.statusText } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { status: response.status });
}

export const get = async (path) => (await call(path)).json();
