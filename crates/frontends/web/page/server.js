// Puts the page's questions to `wavestep observe`.

/** @type {Ask} */
export async function askServer(question, given, abort) {
  const body = JSON.stringify({ ask: question, ...given });
  const response = await fetch("api", { method: "POST", body, signal: abort }).catch((error) => {
    throw abort?.aborted ? error : new Error("wavestep no longer serves this page. Run `wavestep observe` again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
