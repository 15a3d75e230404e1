/** It can load nothing else, and tries again by itself. */
const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="10">
<title>Offline · Tieline</title>
<style>
  body { display: grid; place-content: center; height: 100dvh; margin: 0 32px; font: 15px/1.45 system-ui; text-align: center }
  h1 { margin: 0; font-size: 17px; font-weight: 600 }
  p { max-width: 24em; margin: 8px 0 20px; opacity: 0.72 }
  a { justify-self: center; padding: 11px 24px; border: 1px solid GrayText; border-radius: 8px; color: inherit; font-weight: 500; text-decoration: none }
</style>
<h1>The hub does not answer</h1>
<p>This device cannot tell what needs you. Check the network, and that the computer is awake.</p>
<a href="/">Try again</a>`;

export function offlinePage(): Response {
  return new Response(PAGE, { status: 503, headers: { "Content-Type": "text/html" } });
}
