// An HTTP service that answers questions. Requests that arrive together share a batch.
//   node service.js [MODEL] [PORT]
//   curl --data-binary @notes.txt 'http://127.0.0.1:8080/?question=Who+signed+it'
// Without a question in the address, it takes a record of prepared questions as JSON.

import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json, text } from "node:stream/consumers";
import { type ClozeRecord, DynctxError, loadReader } from "dynctx";

const MOST_BYTES = 1 << 20;
const words = process.argv.slice(2);
const port = words.find((word) => /^\d+$/.test(word)) ?? "8080";
const reader = await loadReader(words.find((word) => word !== port));

const server = createServer(async (request, response) => {
  const reply = (status: number, body: unknown): void => {
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  };
  if (!(Number(request.headers["content-length"]) <= MOST_BYTES)) {
    return reply(413, { error: `Send a Content-Length of at most ${MOST_BYTES}.` });
  }
  const gone = new AbortController();
  response.on("close", () => gone.abort());
  try {
    const { signal } = gone;
    const question = new URLSearchParams(request.url?.replace(/^[^?]*/, "")).get("question");
    if (question === null) reply(200, await reader.answer([(await json(request)) as ClozeRecord], { signal }));
    else reply(200, await reader.ask(await text(request), question, { top: 5, signal }));
  } catch (error) {
    const invalid = error instanceof SyntaxError || (error instanceof DynctxError && error.code === "INVALID_DATA");
    reply(invalid ? 400 : 500, { error: (error as Error).message });
  }
});

server.listen(Number(port), "127.0.0.1", () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
